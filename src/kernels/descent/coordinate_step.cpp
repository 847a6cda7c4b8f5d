#include "descent/coordinate_step.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/vector_product.hpp"

namespace brisk::descent {
namespace {

// A coefficient at 0 is left to a later step if its slope is below this share of the penalty.
constexpr double least_slope_share = 0.9;

// A constant column's variance counts as this share of its square, so that rounding cannot send it far.
constexpr double least_variance_share = 1e-20;

// A step that needs more sweeps than this is ill-conditioned. The order then stays fixed and each move
// overshoots by the factor below (successive over-relaxation), which takes half as many or fewer.
constexpr Index plain_sweeps = 5;
constexpr double over_relaxation = 1.7;

constexpr Index columns_a_poll = 64;

// The model along one direction: a parabola with this slope at `value`, plus l1 |value|.
struct Line {
    double value, slope, curvature, l1;

    // A `reach` of 1 finds the minimum, and any below 2 gains.
    double target(double reach) const {
        if (!(curvature > 0)) return std::abs(slope) < l1 ? 0 : value;
        const double stiffness = curvature / reach;
        return soft_threshold(stiffness * value - slope, l1) / stiffness;
    }

    double gain_at(double place) const {
        const double change = place - value;
        return l1 * (std::abs(value) - std::abs(place)) - change * (slope + curvature * change / 2);
    }
};

}  // namespace

CoordinateStep::CoordinateStep(Context& context, Objective& objective)
    : context_(context), objective_(objective), problem_(objective.problem()),
      intercept_l1_(problem_.penalise_intercept ? problem_.l1 : 0),
      intercept_l2_(problem_.penalise_intercept ? problem_.l2 : 0), columns_(context, problem_.x),
      curvatures_(problem_.x.rows()), pulls_(problem_.x.rows()) {}

Forecast CoordinateStep::find(ConstVector w, ConstVector gradient, const Forcing& forcing, Index most_sweeps,
                              Vector step) {
    begin(w, gradient);
    Forecast forecast{0, false};
    for (Index count = 0; count < most_sweeps && !forecast.accurate; ++count) {
        if (count < plain_sweeps) random_.shuffle<Coordinate>(coordinates_);
        const double gain = sweep(count < plain_sweeps ? 1 : over_relaxation);
        forecast.gain += gain;
        forecast.accurate = !(gain > std::max(forcing.share(forecast.gain) * forecast.gain, forcing.negligible_gain));
    }
    objective_.count_passes(static_cast<double>(entries_read_) / static_cast<double>(2 * problem_.x.stored() + 1));

    const ConstVector centre = objective_.design().centre();
    std::fill(step.begin(), step.end(), 0.0);
    step[intercept_.column] = intercept_.change();
    for (const Coordinate& coordinate : coordinates_) {
        step[coordinate.column] = coordinate.change();
        if (!centre.empty())
            step[intercept_.column] += centre[coordinate.column] * coordinate.change() / problem_.constant;
    }
    return forecast;
}

void CoordinateStep::begin(ConstVector w, ConstVector gradient) {
    total_curvature_ = total_pull_ = 0;
    entries_read_ = 0;
    for (Index i = 0; i < curvatures_.size(); ++i) {
        curvatures_[i] = objective_.loss().curvature(i, 0);
        total_curvature_ += curvatures_[i];
    }
    pulls_.fill(0);

    const Index cols = problem_.x.cols();
    const ConstVector centre = objective_.design().centre();
    intercept_ = {cols, w[cols], gradient[cols], w[cols]};
    coordinates_.clear();
    for (Index j = 0; j < cols; ++j) {
        if (w[j] == 0 && std::abs(gradient[j]) < least_slope_share * problem_.l1) continue;
        coordinates_.push_back(
            {j, w[j], gradient[j] + (centre.empty() ? 0 : centre[j] * gradient[cols] / problem_.constant), w[j]});
    }
    const double nanoseconds_a_column = 2 * static_cast<double>(problem_.x.stored()) / static_cast<double>(cols);
    const Chunks chunks(static_cast<Index>(coordinates_.size()), grain_for(nanoseconds_a_column));
    parallel_for(context_, chunks, [&](Range some, int) {
        for (Index k = some.begin; k < some.end; ++k) measure(coordinates_[k]);
    });
}

void CoordinateStep::measure(Coordinate& coordinate) const {
    columns_.matrix().visit_sparse([&](auto form) {
        const Range entries = form.entries(coordinate.column);
        double covered = 0, sum = 0;
        for (Index k = entries.begin; k < entries.end; ++k) {
            covered += curvatures_[form.columns[k]];
            sum += curvatures_[form.columns[k]] * form.values[k];
        }
        const double mean = total_curvature_ > 0 ? sum / total_curvature_ : 0;
        double spread = (std::max(total_curvature_ - covered, 0.0) + least_variance_share * covered) * mean * mean;
        for (Index k = entries.begin; k < entries.end; ++k) {
            const double deviation = form.values[k] - mean;
            spread += curvatures_[form.columns[k]] * deviation * deviation;
        }
        coordinate.mean = mean;
        coordinate.spread = spread;
    });
}

// Moves each coordinate in turn. This and the moves return their gains.
double CoordinateStep::sweep(double reach) {
    double gain = move_intercept();
    Index visited = 0;
    for (Coordinate& coordinate : coordinates_) {
        if (visited++ % columns_a_poll == 0) context_.check_interrupt();
        gain += move(coordinate, columns_.matrix().row_slice({coordinate.column, coordinate.column + 1}), reach);
    }
    return gain;
}

double CoordinateStep::intercept_slope() const {
    const double constant = problem_.constant;
    return intercept_.slope + intercept_l2_ * intercept_.change() +
           constant * (total_pull_ + total_curvature_ * constant * intercept_.change());
}

double CoordinateStep::move_intercept() {
    const double curvature = total_curvature_ * problem_.constant * problem_.constant + intercept_l2_;
    const Line line{intercept_.value, intercept_slope(), curvature, intercept_l1_};
    intercept_.value = line.target(1);
    return line.gain_at(intercept_.value);
}

double CoordinateStep::move(Coordinate& coordinate, const Matrix& column, double reach) {
    double pull = 0;
    multiply_sparse_vector(column, pulls_.data(), &pull);
    entries_read_ += column.stored();
    const double sum = coordinate.mean * total_curvature_, intercept = intercept_.value;
    const double slope =
        coordinate.slope + problem_.l2 * coordinate.change() + pull + sum * problem_.constant * intercept_.change();
    const bool is_followed = problem_.has_free_intercept() || (problem_.constant != 0 && intercept != 0);
    // The intercept's move for each unit of this one.
    const double follows = is_followed ? -coordinate.mean / problem_.constant : 0;
    const Line line{
        coordinate.value, slope + follows * (intercept_slope() + std::copysign(intercept_l1_, intercept)),
        coordinate.spread + problem_.l2 + (is_followed ? follows * follows * intercept_l2_ : sum * coordinate.mean),
        problem_.l1};
    coordinate.value = line.target(reach);
    if (coordinate.value == line.value) return 0;
    intercept_.value += follows * (coordinate.value - line.value);
    // The line holds only until a penalised intercept reaches 0. The coordinate then goes on alone.
    const bool is_cut = problem_.penalise_intercept && intercept * intercept_.value < 0;
    if (is_cut) {
        coordinate.value = line.value - intercept / follows;
        intercept_.value = 0;
    }

    const double change = coordinate.value - line.value;
    total_pull_ += change * sum;
    entries_read_ += column.stored();
    column.visit_sparse([change, pulls = pulls_.data(), curvatures = curvatures_.data()](auto form) {
        const Range entries = form.entries(0);
        for (Index k = entries.begin; k < entries.end; ++k)
            pulls[form.columns[k]] += change * form.values[k] * curvatures[form.columns[k]];
    });
    const double gain = line.gain_at(coordinate.value);
    return is_cut ? gain + move(coordinate, column, reach) : gain;
}

}  // namespace brisk::descent
