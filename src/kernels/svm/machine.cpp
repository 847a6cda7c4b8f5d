#include "svm/machine.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "svm/working_set.hpp"

namespace brisk::svm {
namespace {

// A well-scaled problem takes a few steps a row. This allows for large C too, and takes a small
// problem a second or two.
Index default_most_steps(Index rows) { return 10'000'000 + 20'000 * rows; }

// The choice of a pair divides the square of the gap by a curvature, and float32 must hold the result.
constexpr double widest_coarse_gap = 1e12;

// On a problem this small float32 would save microseconds, and an example that can be worked by hand
// would lose its round numbers. Besides its products, a kernel value costs about as much as 16 more.
constexpr double most_products_in_float64 = 1 << 19, products_a_value = 16;

// Every free variable's residual implies the intercept. With none, any value in the gap is optimal.
double find_intercept(const Dual& dual, Extremes extremes) {
    double sum = 0, free = 0;
    for (Index i = 0; i < dual.size(); ++i) {
        if (!dual.variables[i].is_free()) continue;
        sum += dual.rise(i);
        ++free;
    }
    if (free > 0) return sum / free;
    if (extremes.rise == -infinity) return extremes.fall;
    return extremes.fall == infinity ? extremes.rise : (extremes.rise + extremes.fall) / 2;
}

}  // namespace

TrainingPoints::TrainingPoints(Context& context, const Matrix& x, Ids rows, const Kernel& kernel)
    : context_(context), x_(x), rows_(rows), kernel_(kernel), layout_(choose_layout(x, rows, kernel)) {
    const bool precomputed = kernel.kind == KernelKind::precomputed;
    if (precomputed || rows.size() < x.rows()) require_finite(context, x);  // the norms show any other
    const auto count = static_cast<double>(rows.size());
    if (!precomputed && count * count * (layout_.nonzeros + products_a_value) > most_products_in_float64) {
        coarse_.emplace(kernel_, layout_).assign(context, x, rows);
        if (coarse_->within_range()) return;
        coarse_.reset();
    }
    require_within_range(context, fine());
}

const Points<double>& TrainingPoints::fine() {
    const std::lock_guard lock(mutex_);
    if (!fine_) {
        Points<double> points(kernel_, layout_);
        points.assign(context_, x_, rows_);
        fine_.emplace(std::move(points));
    }
    return *fine_;
}

Solver<float>& Trainer::coarse() {
    fine_.reset();
    return coarse_ ? *coarse_ : coarse_.emplace(context_, *points_.coarse(), options_, sharers_);
}

Solver<double>& Trainer::fine() {
    coarse_.reset();
    return fine_ ? *fine_ : fine_.emplace(context_, points_.fine(), options_, sharers_);
}

Outcome Trainer::train(Dual& dual, Progress* progress) {
    Effort effort{0, options_.most_steps < 0 ? default_most_steps(dual.size()) : options_.most_steps, progress};
    const std::vector<double> targets = dual.residuals;
    double noise = infinity;
    if (points_.coarse() != nullptr && find_extremes(dual).gap() < widest_coarse_gap) {
        coarse().subtract_decisions(dual, dual.points, dual.residuals);
        coarse().solve(dual, effort);
        noise = coarse().noise();
    }
    const bool is_settled = noise < infinity && find_extremes(dual).gap() <= options_.tolerance - 2 * noise;
    if (!is_settled) noise = refine(dual, targets, noise, effort);

    const Extremes extremes = find_extremes(dual);
    const Outcome outcome{find_intercept(dual, extremes), extremes, extremes.gap() + 2 * noise, effort.steps,
                          effort.steps_left() <= 0};
    require(std::isfinite(outcome.intercept),
            "The dual coefficients or intercepts are not finite. Scale the features and targets, or lower C.");
    return outcome;
}

// Recomputes in float64 each residual that an error of `noise` could bring into a violating pair, and
// solves on from there. That may bring others into doubt; the rest can keep their error, unless they
// are held out, when the residual is all that they are there for. Returns float64's own noise.
double Trainer::refine(Dual& dual, const std::vector<double>& targets, double noise, Effort& effort) {
    std::vector<bool> is_exact(dual.size());
    for (bool first = true;; first = false) {
        const Extremes extremes = find_extremes(dual);
        std::vector<std::int32_t> doubtful, points;
        std::vector<double> residuals;
        for (std::int32_t i = 0; i < dual.size(); ++i) {
            const bool is_held_out = dual.variables[i].lower == dual.variables[i].upper;
            if (is_exact[i] || (!is_held_out && dual.is_idle(i, extremes, 2 * noise))) continue;
            is_exact[i] = true;
            doubtful.push_back(i);
            points.push_back(dual.points[i]);
            residuals.push_back(targets[i]);
        }
        if (doubtful.empty() && !first) return fine().noise();
        fine().subtract_decisions(dual, points, residuals);
        for (std::size_t k = 0; k < doubtful.size(); ++k) dual.residuals[doubtful[k]] = residuals[k];
        fine().solve(dual, effort);
    }
}

}  // namespace brisk::svm
