#include "descent/near_margin.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "descent/interior_point.hpp"
#include "descent/newton.hpp"
#include "linalg/affine.hpp"
#include "linalg/moments.hpp"

namespace brisk::descent {
namespace {

// About as many rows as there are columns end on the margin, and a rough guess misplaces a share of all.
constexpr Index near_rows_a_column = 3;
constexpr Index rows_a_near_row = 6;

// All rounds together take at most this share of the rows, so that a bad guess wastes little.
constexpr double most_rows_tried = 0.7;

// The squared hinge is quick to solve roughly, in any units. The hinge's coefficients are about twice its.
constexpr Stopping guess_stopping{20, 0.3};
constexpr double guess_factor = 2;

// With fewer rows, a guess costs more than it saves.
constexpr Index least_rows = 1000;

// Each output in progress holds about 80 bytes a row. With more rows, the threads share one output.
constexpr Index most_rows_side_by_side = 50'000;

// A problem that is put together a row at a time. It is sparse if the whole is.
class SmallProblem {
  public:
    explicit SmallProblem(const Problem& whole) : whole_(whole) {}

    void add(Span<const double> row, std::int32_t label, double weight) {
        if (!whole_.x.is_sparse()) values_.insert(values_.end(), row.begin(), row.end());
        for (Index j = 0; whole_.x.is_sparse() && j < row.size(); ++j) {
            if (row[j] == 0) continue;
            values_.push_back(row[j]);
            columns_.push_back(j);
        }
        starts_.push_back(static_cast<std::int64_t>(values_.size()));
        labels_.push_back(label);
        weights_.push_back(weight);
    }

    Problem problem() const {
        Problem small = whole_;
        const Index rows = static_cast<Index>(labels_.size()), cols = whole_.x.cols();
        small.x = row_major(values_.data(), rows, cols);
        if (whole_.x.is_sparse())
            small.x = Csr<double, std::int64_t>{values_.data(), columns_.data(), starts_.data(), rows, cols};
        small.labels = labels_;
        small.weights = weights_;
        return small;
    }

  private:
    const Problem& whole_;
    std::vector<double> values_, weights_;
    std::vector<std::int64_t> columns_, starts_{0};
    std::vector<std::int32_t> labels_;
};

// Where each row of a single output is taken to end.
class Sides {
  public:
    Sides(Context& context, const Problem& problem, Model guess)
        : context_(context), problem_(problem), shortfalls_(problem.x.rows()), sides_(problem.x.rows()) {
        measure(guess);
        for (Index i = 0; i < sides_.size(); ++i) sides_[i] = shortfalls_[i] > 0 ? Side::inside : Side::outside;
    }

    // Makes near the rows that were last measured on the wrong side, and the `count` others that were
    // closest to it. Returns how many are now near.
    Index widen(Index count) {
        std::vector<std::int32_t> far;
        for (std::int32_t i = 0; i < sides_.size(); ++i) {
            if (trespass(i) > 0) sides_[i] = Side::near;
            if (sides_[i] != Side::near && problem_.weight(i) > 0) far.push_back(i);
        }
        const auto end = far.begin() + std::min(count, static_cast<Index>(far.size()));
        std::nth_element(far.begin(), end, far.end(), [&](Index a, Index b) {
            return std::pair(std::abs(shortfalls_[a]), a) < std::pair(std::abs(shortfalls_[b]), b);
        });
        for (auto i = far.begin(); i != end; ++i) sides_[*i] = Side::near;
        return std::count(sides_.begin(), sides_.end(), Side::near);
    }

    SmallProblem reduce() const {
        SmallProblem small(problem_);
        Buffer<double> row(problem_.x.cols()), weights(sides_.size());
        for (Index i = 0; i < sides_.size(); ++i) {
            if (sides_[i] != Side::near) continue;
            copy_rows(problem_.x, Range{i, i + 1}, row_major(row.data(), 1, row.size()));
            small.add(row, problem_.labels[i], problem_.weight(i));
        }
        for (const std::int32_t label : {0, 1}) {
            for (Index i = 0; i < sides_.size(); ++i) {
                weights[i] = sides_[i] == Side::inside && problem_.labels[i] == label ? problem_.weight(i) : 0;
            }
            const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
            if (total > 0) small.add(column_means(context_, problem_.x, weights), label, total);
        }
        return small;
    }

    // The most by which the smaller problem understates the objective at `model`, as a share of it.
    double understatement(Model model) {
        measure(model);
        double objective = 0, missing = 0;
        for (Index j = 0; j < model.cols; ++j) objective += problem_.l2 / 2 * model(0, j) * model(0, j);
        for (Index i = 0; i < sides_.size(); ++i) {
            objective += problem_.weight(i) * std::max(shortfalls_[i], 0.0);
            missing += trespass(i);
        }
        return missing / objective;
    }

  private:
    enum class Side : char { outside, near, inside };

    void measure(Model model) {
        const Index cols = problem_.x.cols();
        const double intercept = problem_.constant * model(0, cols);
        affine_map(context_, problem_.x, {}, model.col_slice({0, cols}).transposed(), {&intercept, 1},
                   row_major(shortfalls_.data(), shortfalls_.size(), 1));
        for (Index i = 0; i < sides_.size(); ++i) shortfalls_[i] = 1 - (2 * problem_.labels[i] - 1) * shortfalls_[i];
    }

    // How far a row is on the wrong side, times its weight.
    double trespass(Index i) const {
        if (sides_[i] == Side::near) return 0;
        return problem_.weight(i) * std::max(sides_[i] == Side::inside ? -shortfalls_[i] : shortfalls_[i], 0.0);
    }

    Context& context_;
    const Problem& problem_;
    Buffer<double> shortfalls_;  // 1 less the margin
    Buffer<Side> sides_;
};

Index first_near_rows(const Matrix& x) { return near_rows_a_column * x.cols() + x.rows() / rows_a_near_row; }

void guess_by_squared_hinge(Context& context, Problem problem, Model model) {
    problem.loss = LossKind::squared_hinge;
    minimise_newton(context, problem, guess_stopping, model);
    for (Index k = 0; k < model.rows; ++k) {
        for (Index j = 0; j < model.cols; ++j) model(k, j) *= guess_factor;
    }
}

// Half of the tolerance is the smaller problem's, and half is for what that leaves out.
Outcome minimise_near_margin(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    const Index first = first_near_rows(problem.x);
    auto budget = static_cast<Index>(most_rows_tried * static_cast<double>(problem.x.rows()));
    Sides sides(context, problem, model);
    for (Index near = sides.widen(first); (budget -= near) > 0; near = sides.widen(first / 8)) {
        const Outcome outcome = minimise_interior(context, sides.reduce().problem(),
                                                  {stopping.max_iterations, stopping.tolerance / 2}, model);
        if (!outcome.converged) break;
        if (sides.understatement(model) <= stopping.tolerance / 2) return outcome;
    }
    return {};
}

}  // namespace

Outcome minimise_hinge(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    check_machine(problem, model);
    const bool is_tall = problem.x.rows() >= std::max(least_rows, 2 * first_near_rows(problem.x));
    if (is_tall && is_cold(model)) guess_by_squared_hinge(context, problem, model);
    std::vector<Outcome> outcomes(problem.outputs);
    const auto solve = [&](Index k, int) {
        const SingleOutput single(problem, k);
        const Model own = model.row_slice({k, k + 1});
        if (is_tall) outcomes[k] = minimise_near_margin(context, single.problem(), stopping, own);
        if (!outcomes[k].converged) outcomes[k] = minimise_interior(context, single.problem(), stopping, own);
    };
    if (problem.outputs >= context.threads() && problem.x.rows() <= most_rows_side_by_side) {
        parallel_for(context, problem.outputs, solve);
    } else {
        for (Index k = 0; k < problem.outputs; ++k) solve(k, 0);
    }
    return worst_of(outcomes);
}

}  // namespace brisk::descent
