#include "descent/newton.hpp"

#include <algorithm>
#include <cmath>

#include "descent/columns.hpp"
#include "descent/newton_step.hpp"
#include "descent/objective.hpp"
#include "descent/preconditioner.hpp"
#include "descent/subsample.hpp"

namespace brisk::descent {
namespace {

// Bounds on a step's gain as a share of what its slope promises, and the rounding in a sum over many rows.
constexpr double least_decrease = 1e-4;
constexpr double straight_decrease = 0.9;
constexpr double rounding = 1e-13;
constexpr int most_trials = 60;
constexpr int most_bisections = 6;

// Below this, a relative gain cannot be told from rounding.
constexpr double least_tolerance = 1e-16;

// Separable classes drive the objective to 0. Gains are then measured against this share of where it
// began. Those of least squares are always measured against the whole of that.
constexpr double least_share_of_start = 1e-8;

// On an exponential tail, a step gains 1.26 times its forecast. A few rows then hold each step back
// with a curvature that is about to vanish, and however small the gain, much may be left.
constexpr double tail_surplus = 1.2;

// Wild values make those tails very long, so where some are known, only a tiny gain is believed.
constexpr double wild_tolerance = 1e-11;

// Two large columns that are nearly equal, such as a start and an end, make a narrow valley. A step that
// is not exact gains little there, though much is left. A mean slope above the first of these gives that
// away, and then only a gain below the second is believed, unless a rough answer was asked for.
constexpr double steep_slope = 3e-3;
constexpr double valley_tolerance = 1e-15;
constexpr double rough_tolerance = 1e-2;

// Rounding error in large columns makes steep slopes too, and no number of steps removes those.
constexpr int most_doubts = 8;

// The most of a step's gain that may be left to later steps.
constexpr double loosest_forcing = 0.1;

// A subsample's optimum is only a start, and not worth finding closely.
constexpr Stopping subsample_stopping{12, 0.3};

struct Point {
    Buffer<double> w, gradient;
    double value = 0;
};

// Searches along `step`, whose slope promises a gain of `promised`, and leaves the point found in `next`.
//
// A shortened step must not be so short that the objective still looks straight (Goldstein's condition).
// It then reaches the rows that made the full step fail, and their curvature shapes the next one.
bool search_line(Context& context, Objective& objective, const Point& from, ConstVector step, double promised,
                 Point& next) {
    double length = 1, too_short = 0, too_long = 1;
    for (int trial = 0, bisections = 0; trial < most_trials; ++trial) {
        add_scaled(context, from.w, length, step, next.w);
        next.value = objective.evaluate(next.w, next.gradient);
        const double gained = from.value - next.value, share = gained / (length * promised);
        if (gained >= least_decrease * length * promised - rounding * from.value) {
            if (length == 1 || !(share > straight_decrease) || bisections >= most_bisections) return true;
            too_short = length;
        } else {
            too_long = length;
        }
        if (too_short > 0) {
            length = ++bisections < most_bisections ? (too_short + too_long) / 2 : too_short;
        } else {
            length *= std::isfinite(share) ? std::clamp(0.5 / (1 - share), 0.1, 0.5) : 0.1;  // a parabola's minimum
        }
    }
    return false;
}

// Starts from `model`, or from `proposal` if there is one and it is better than scores of 0.
Point starting_point(Objective& objective, Dense<const double> model, Dense<const double> proposal) {
    Point start{{}, Buffer<double>(objective.size())};
    const auto move_to = [&](Dense<const double> place) {
        start.w = objective.design().parameters_of(place);
        start.value = objective.evaluate(start.w, start.gradient);
    };
    if (proposal.data) move_to(proposal);
    if (!proposal.data || !(start.value < objective.loss().at_zero() * objective.total_weight())) move_to(model);
    return start;
}

bool is_steep(const Objective& objective, const Point& at) {
    return largest_magnitude(at.gradient) - objective.problem().l1 > steep_slope * objective.total_weight();
}

Outcome iterate(Context& context, Objective& objective, const Columns& columns, const Stopping& stopping, Point& at) {
    Preconditioner preconditioner(context, objective, columns.spreads, !wants_least_norm(objective.problem()));
    StepFinder finder(context, objective, preconditioner, stopping.passes_a_step);
    Point next{Buffer<double>(objective.size()), Buffer<double>(objective.size())};
    Buffer<double> step(objective.size());
    const double asked = std::max(stopping.tolerance, least_tolerance);
    const double least_tail_gain = std::max(asked * asked, rounding);
    double tolerance = asked;
    int doubts = 0;
    // Coordinate descent has the intercept follow each column, which centres it.
    const bool centres = CoordinateStep::suits(objective.problem()) && objective.problem().constant != 0;
    const double collinearity = centres ? 1 : columns.collinearity;
    const bool quadratic = objective.problem().loss == LossKind::squared;
    const double start = std::max(at.value, objective.loss().at_zero() * objective.total_weight());
    const double least_scale = quadratic ? start : least_share_of_start * start;

    for (Index iteration = 1; iteration <= stopping.max_iterations; ++iteration) {
        const double scale = at.value + least_scale;
        // As tight as the quadratic model is good, for fast convergence, but no tighter than the last step needs.
        const auto share_left = [&](double gain) {
            const double model_error = quadratic ? 0 : std::sqrt(gain / scale);
            const double share = std::min(loosest_forcing, std::max(model_error, tolerance * tolerance * scale / gain));
            return std::max(share / (preconditioner.is_diagonal() ? collinearity : 1), least_tolerance);
        };
        const Forcing forcing{share_left, tolerance * tolerance * scale / collinearity};
        preconditioner.update();
        const Forecast forecast = finder.find(at.w, at.gradient, forcing, step);
        double promised = -dot(context, at.gradient, step);
        if (objective.problem().l1 > 0) {
            add_scaled(context, at.w, 1, step, next.w);
            promised += objective.l1_penalty(at.w) - objective.l1_penalty(next.w);
        }
        const bool converged = (forecast.accurate || doubts > 0) && forecast.gain <= asked / 10 * scale;
        if (!search_line(context, objective, at, step, promised, next)) return {iteration, converged};
        const bool on_a_tail = at.value - next.value > tail_surplus * forecast.gain &&
                               forecast.gain > least_tail_gain * scale && at.value > least_scale;
        std::swap(at, next);
        context.progress.done = iteration;
        context.progress.cost = at.value / objective.total_weight();
        if (!converged || on_a_tail) continue;
        const bool is_doubtful = asked < rough_tolerance && !preconditioner.is_exact() && is_steep(objective, at);
        const bool may_go_on = ++doubts < most_doubts && iteration < stopping.max_iterations;
        if (!is_doubtful || !may_go_on || forecast.gain <= valley_tolerance * scale) return {iteration, true};
        tolerance = std::min(asked, valley_tolerance);
    }
    return {stopping.max_iterations, false};
}

// On a tall problem, most steps can be taken on a few of the rows, and those in turn on fewer. A start
// that knows better is kept.
Outcome minimise_by_stages(Context& context, const Problem& problem, const Columns& columns, const Stopping& stopping,
                           Model model) {
    Buffer<double> elements;
    Model proposal;
    if (const Subsample subsample(problem); subsample.is_useful() && is_cold(model) && stopping.max_iterations > 0) {
        elements = Buffer<double>(model.rows * model.cols);
        proposal = row_major(elements.data(), model.rows, model.cols);
        copy_rows(model, Range{0, model.rows}, proposal);
        minimise_by_stages(context, subsample.problem(), columns, subsample_stopping, proposal);
    }
    Objective objective(context, problem, columns.centre);
    Point at = starting_point(objective, model, proposal);
    const Outcome outcome = iterate(context, objective, columns, stopping, at);
    objective.design().write_model(at.w, model);
    return outcome;
}

}  // namespace

Outcome minimise_newton(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    check_shapes(problem, model);
    const Columns columns = describe_columns(context, problem);
    Stopping strict = stopping;
    if (columns.has_wild_values) strict.tolerance = std::min(stopping.tolerance, wild_tolerance);
    return minimise_by_stages(context, problem, columns, strict, model);
}

}  // namespace brisk::descent
