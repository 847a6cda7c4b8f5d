// Training one machine: fast in float32, then in float64 wherever rounding could matter.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "svm/dual.hpp"
#include "svm/points.hpp"
#include "svm/solver.hpp"

namespace brisk::svm {

// The training rows as points, which all machines share. Those in float64 are made if one needs them.
class TrainingPoints {
  public:
    // Rejects NaN and infinity anywhere in `x`, and values that overflow the kernel.
    TrainingPoints(Context& context, const Matrix& x, Ids rows, const Kernel& kernel);

    // Null if float32 cannot hold the kernel's values, or would save no time.
    const Points<float>* coarse() const { return coarse_ ? &*coarse_ : nullptr; }
    const Points<double>& fine();

  private:
    Context& context_;
    const Matrix x_;
    const Ids rows_;
    const Kernel kernel_;
    const Layout layout_;
    std::optional<Points<float>> coarse_;
    std::optional<Points<double>> fine_;
    std::mutex mutex_;
};

struct Outcome {
    double intercept = 0;
    Extremes extremes;
    double gap = 0;  // allowing for rounding. Within the tolerance, unless the steps or the precision ran out
    Index steps = 0;
    bool out_of_steps = false;
};

// Trains machines one after another.
class Trainer {
  public:
    // `sharers` is the number of trainers at work at once.
    Trainer(Context& context, TrainingPoints& points, const SolverOptions& options, int sharers)
        : context_(context), points_(points), options_(options), sharers_(sharers) {}

    // Solves `dual`, which comes with feasible variables and with the targets t for residuals.
    Outcome train(Dual& dual, Progress* progress = nullptr);

  private:
    // Each solver is made on first use. They share the cache's budget by never both holding rows.
    Solver<float>& coarse();
    Solver<double>& fine();

    double refine(Dual& dual, const std::vector<double>& targets, double noise, Effort& effort);

    Context& context_;
    TrainingPoints& points_;
    const SolverOptions& options_;
    const int sharers_;
    std::optional<Solver<float>> coarse_;
    std::optional<Solver<double>> fine_;
};

}  // namespace brisk::svm
