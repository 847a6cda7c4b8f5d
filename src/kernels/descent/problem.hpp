// The problem that every linear model poses. For coefficients W and intercepts b, minimise
//
//     sum over rows i of weight_i loss(x_i W + b, target_i)  +  l2 / 2 |W|^2  +  l1 |W|_1.
#pragma once

#include <cstdint>
#include <vector>

#include "core/matrix.hpp"
#include "core/views.hpp"

namespace brisk::descent {

// Of a score z. With labels, t is 1 for the output's own class and -1 for the others; a single
// output belongs to class 1.
enum class LossKind {
    squared,        // (z - target)^2 / 2
    logistic,       // log(1 + exp(-t z))
    multinomial,    // log(sum of exp(z) over the outputs) - z of the row's class
    squared_hinge,  // max(0, 1 - t z)^2
    hinge,          // max(0, 1 - t z), which is not smooth and has solvers of its own
};

struct Problem {
    Matrix x;
    LossKind loss = LossKind::squared;
    Index outputs = 1;
    Span<const double> targets;            // for the squared loss: row by row, one for each output
    Span<const std::int32_t> labels;       // for the others
    Span<const double> weights;            // empty for 1
    Span<const double> own_class_factors;  // on the weight where t is 1, for each of several outputs; empty for 1
    double l2 = 0;
    double l1 = 0;

    // The intercept is the coefficient of a column that holds this value: 0 for no intercept.
    double constant = 1;
    bool penalise_intercept = false;

    double weight(Index i) const { return weights.empty() ? 1 : weights[i]; }
    bool has_free_intercept() const { return constant != 0 && !penalise_intercept; }
};

// One output of a classifier's problem, as a problem of its own: that class against the rest.
class SingleOutput {
  public:
    SingleOutput(const Problem& whole, Index output);
    SingleOutput(const SingleOutput&) = delete;  // the problem points into the other members

    const Problem& problem() const { return problem_; }

  private:
    Problem problem_;
    std::vector<std::int32_t> labels_;
    std::vector<double> weights_;
};

// A model is a matrix with a row for each output: its coefficients, and last that of the constant.
using Model = Dense<double>;

// Rejects arrays that do not fit each other.
void check_shapes(const Problem& problem, Dense<const double> model);

// Also rejects all but a support vector machine with an L2 penalty on every coefficient, which its dual needs.
void check_machine(const Problem& problem, Dense<const double> model);

// Whether all coefficients but the constant's are 0, as where nothing is known yet.
bool is_cold(Dense<const double> model);

struct Stopping {
    Index max_iterations = 100;
    double tolerance = 1e-4;
    Index passes_a_step = 250;  // of Newton's method; past this, the curvature is better renewed
};

struct Outcome {
    Index iterations = 0;
    bool converged = false;
};

// That of several outputs that were solved apart.
Outcome worst_of(Span<const Outcome> outcomes);

}  // namespace brisk::descent
