#include "descent/problem.hpp"

#include <algorithm>
#include <limits>

#include "core/errors.hpp"

namespace brisk::descent {

SingleOutput::SingleOutput(const Problem& whole, Index output) : problem_(whole) {
    if (whole.outputs == 1) return;
    const double own_factor = whole.own_class_factors.empty() ? 1 : whole.own_class_factors[output];
    for (Index i = 0; i < whole.x.rows(); ++i) {
        labels_.push_back(whole.labels[i] == output);
        weights_.push_back(whole.weight(i) * (labels_.back() ? own_factor : 1));
    }
    problem_.outputs = 1;
    problem_.labels = labels_;
    problem_.weights = weights_;
    problem_.own_class_factors = {};
}

void check_shapes(const Problem& problem, Dense<const double> model) {
    const Index n = problem.x.rows();
    constexpr Index most_rows = std::numeric_limits<std::int32_t>::max();
    require(n <= most_rows, "X has ", n, " rows, but a linear model can be fitted to at most ", most_rows, ".");
    require(model.rows == problem.outputs && model.cols == problem.x.cols() + 1, "The starting model has ", model.rows,
            " output(s) and ", model.cols - 1, " feature(s), but the data has ", problem.outputs, " and ",
            problem.x.cols(), ".");
    const bool has_targets =
        problem.loss == LossKind::squared ? problem.targets.size() == n * problem.outputs : problem.labels.size() == n;
    require(has_targets && (problem.weights.empty() || problem.weights.size() == n) &&
                (problem.own_class_factors.empty() || problem.own_class_factors.size() == problem.outputs),
            "The targets or weights do not fit the shape of X.");
    const Index classes = std::max<Index>(problem.outputs, 2);
    require(std::all_of(problem.labels.begin(), problem.labels.end(), [&](Index k) { return k >= 0 && k < classes; }),
            "A label is not the number of a class.");
}

void check_machine(const Problem& problem, Dense<const double> model) {
    check_shapes(problem, model);
    require((problem.loss == LossKind::hinge || problem.loss == LossKind::squared_hinge) && problem.l2 > 0 &&
                problem.l1 == 0 && !problem.has_free_intercept(),
            "This solver needs a hinge loss and an L2 penalty on every coefficient.");
}

bool is_cold(Dense<const double> model) {
    for (Index k = 0; k < model.rows; ++k) {
        for (Index j = 0; j + 1 < model.cols; ++j) {
            if (model(k, j) != 0) return false;
        }
    }
    return true;
}

Outcome worst_of(Span<const Outcome> outcomes) {
    Outcome worst{0, true};
    for (const Outcome& outcome : outcomes) {
        worst = {std::max(worst.iterations, outcome.iterations), worst.converged && outcome.converged};
    }
    return worst;
}

}  // namespace brisk::descent
