#include "descent/columns.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <vector>

#include "linalg/moments.hpp"

namespace brisk::descent {
namespace {

// Of those that are not 0, if there are any.
double median_spread(Span<const double> spreads) {
    std::vector<double> sorted;
    std::copy_if(spreads.begin(), spreads.end(), std::back_inserter(sorted), [](double spread) { return spread > 0; });
    if (sorted.empty()) return 0;
    const auto middle = sorted.begin() + static_cast<Index>(sorted.size() / 2);
    std::nth_element(sorted.begin(), middle, sorted.end());
    return *middle;
}

// Gives all but the extreme spreads their median.
void even_out(Span<double> spreads) {
    constexpr double widest_ratio = 1e8;  // of variances; the words of a text stay well within it
    const double median = median_spread(spreads);
    for (double& spread : spreads) {
        if (spread > median / widest_ratio && spread < median * widest_ratio) spread = median;
    }
}

// With more columns than rows, most directions have the L2 penalty's curvature alone, and conjugate
// gradients never enter them if all columns are scaled alike. So only the largest are scaled, and only part of the way.
void compress(Span<double> spreads) {
    constexpr double widest_ratio = 1e4;  // of variances; TF-IDF stays within it
    const double median = median_spread(spreads);
    for (double& spread : spreads) spread = std::max(median, spread / widest_ratio);
}

// A few wild values, such as 999999999 for "unknown", can make up a column's whole mean and variance.
// A classifier soon gives their rows no curvature, so it is the bulk that must be described.
// Returns whether there were any.
bool discount_outliers(const Problem& problem, ColumnMoments& moments) {
    constexpr Index sample_rows = 32, trimmed = 3;
    constexpr double wild = 100;       // standard deviations, in ranges of the bulk
    constexpr Index most_cols = 4096;  // keeps the dense sample small
    const Index n = problem.x.rows(), d = problem.x.cols();
    if (problem.loss == LossKind::squared || d > most_cols) return false;
    std::vector<std::int32_t> rows;
    for (Index i = 0; i < n; i += ceil_div(n, sample_rows)) {
        if (problem.weight(i) > 0) rows.push_back(static_cast<std::int32_t>(i));
    }
    const auto count = static_cast<Index>(rows.size());
    if (count < 4 * trimmed) return false;
    Buffer<double> values(d * count);
    copy_rows(problem.x, Span<const std::int32_t>(rows), row_major(values.data(), d, count).transposed());
    bool found = false;
    for (Index j = 0; j < d; ++j) {
        double* column = &values[j * count];
        std::sort(column, column + count);
        const double range = column[count - 1 - trimmed] - column[trimmed];
        if (range == 0 || std::sqrt(moments.variances[j]) < wild * range) continue;
        moments.means[j] = column[count / 2];
        moments.variances[j] = range * range / 4;
        found = true;
    }
    return found;
}

// The second largest ratio of a column's mean square to its variance, since it takes two to be parallel.
double collinearity(const ColumnMoments& moments, double constant) {
    double largest = constant != 0 ? std::numeric_limits<double>::infinity() : 1, second = 1;
    for (Index j = 0; j < moments.means.size(); ++j) {
        const double ratio =
            moments.variances[j] > 0 ? 1 + moments.means[j] * moments.means[j] / moments.variances[j] : 1;
        second = std::max(second, std::min(ratio, largest));
        largest = std::max(largest, ratio);
    }
    return second;
}

}  // namespace

Columns describe_columns(Context& context, const Problem& problem) {
    const Index d = problem.x.cols();
    ColumnMoments moments = column_moments(context, problem.x, problem.weights);
    const bool centred = problem.has_free_intercept();
    Columns columns{{}, Buffer<double>(d + 1)};
    columns.has_wild_values = discount_outliers(problem, moments);
    for (Index j = 0; j < d; ++j) {
        // The variance of a sparse column is a difference, and below this share it is rounding error.
        const double square = moments.means[j] * moments.means[j], noise = problem.x.is_sparse() ? 1e-15 : 0;
        columns.spreads[j] = moments.variances[j] + (centred ? noise * square : square);
    }
    if (wants_least_norm(problem)) even_out({columns.spreads.data(), d});
    if (problem.loss == LossKind::squared && problem.l2 > 0 && d > problem.x.rows())
        compress({columns.spreads.data(), d});
    columns.spreads[d] = problem.constant * problem.constant;
    if (!centred) columns.collinearity = collinearity(moments, problem.constant);
    if (centred) columns.centre = std::move(moments.means);
    return columns;
}

}  // namespace brisk::descent
