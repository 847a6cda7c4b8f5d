// A network of either precision, as the glue sees it. Everything that it is given is checked here.
#pragma once

#include <memory>
#include <vector>

#include "core/context.hpp"
#include "descent/lbfgs.hpp"
#include "nets/options.hpp"

namespace brisk::nets {

// Threads may share it only to predict and to assess.
class Model {
  public:
    Model(const std::vector<LayerSpec>& layers, Loss loss, bool is_float32);
    ~Model();

    Index outputs() const;
    Index parameter_count() const;

    // `arrays` are the weights of each layer that has some, each followed by its biases as one row.
    void load(Slot slot, const std::vector<Matrix>& arrays);

    // Writes the same arrays, end to end.
    void save(Slot slot, Floats flat);

    // Makes a moment zero again, and frees its memory.
    void forget(Slot moment);

    // These three reject NaN and infinity in the values that they read. The last two need not be
    // given room for the outputs, which come in the order of samples.rows.
    void predict(Context& context, const Matrix& x, Floats out) const;
    EpochLoss train_epoch(Context& context, const Samples& samples, const EpochOptions& options, Floats out);
    double assess(Context& context, const Samples& samples, Floats out) const;

    // Takes on these flat parameters. Returns the objective of all the samples as one batch.
    double evaluate(Context& context, const Samples& samples, double penalty, Span<const double> parameters,
                    Span<double> gradient);

    // Moves the parameters to a local minimum of that objective.
    descent::LbfgsResult minimise(Context& context, const Samples& samples, double penalty,
                                  const descent::LbfgsOptions& options);

  private:
    struct State;

    void check(const Matrix& x) const;
    void check(const Samples& samples) const;

    std::unique_ptr<State> state_;
};

// What a Model of dense layers would predict from these `arrays`, which are read where they lie.
void predict_dense(Context& context, const std::vector<Matrix>& arrays, const std::vector<Activation>& activations,
                   Loss loss, const Matrix& x, Floats out);

}  // namespace brisk::nets
