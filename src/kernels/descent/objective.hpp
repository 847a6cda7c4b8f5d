// A problem as a function of its parameters. Derivatives are those of the smooth part, which is
// all but the L1 penalty.
#pragma once

#include "descent/design.hpp"
#include "descent/loss.hpp"
#include "descent/problem.hpp"
#include "descent/vectors.hpp"

namespace brisk::descent {

// The point nearest to `value` once moving towards 0 earns `threshold` for each unit.
inline double soft_threshold(double value, double threshold) {
    return value - std::min(std::max(value, -threshold), threshold);
}

class Objective {
  public:
    Objective(Context& context, const Problem& problem, ConstVector centre);

    const Problem& problem() const { return problem_; }
    const Design& design() const { return design_; }
    const Loss& loss() const { return loss_; }
    Index size() const { return design_.size(); }
    double total_weight() const { return total_weight_; }

    // The penalties apply to so many of the first columns of the design, or of the first parameters.
    Index penalised_cols() const { return design_.cols() - !problem_.penalise_intercept; }
    Index penalised() const { return penalised_cols() * design_.stride(); }

    // Returns the whole value, and writes the gradient.
    double evaluate(ConstVector parameters, Vector gradient);

    // Multiplies by the Hessian at the parameters last evaluated.
    void multiply_hessian(ConstVector direction, Vector product);

    double l1_penalty(ConstVector parameters) const;

    // Adding the same to one feature's coefficient in every class changes no probability. Only the
    // penalty resists it, so gradient steps would take ages over it. This makes the best such shifts.
    void shift_classes_together(Vector parameters) const;

    // The sweeps over the design so far, and other work in that unit.
    double passes() const { return passes_; }
    void count_passes(double count) { passes_ += count; }

  private:
    // Adds l2 times the penalised `parameters` to `product`.
    void add_l2(ConstVector parameters, Vector product);

    Context& context_;
    const Problem& problem_;
    Design design_;
    Loss loss_;
    double total_weight_;
    double passes_ = 0;
};

}  // namespace brisk::descent
