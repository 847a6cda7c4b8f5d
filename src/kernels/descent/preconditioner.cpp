#include "descent/preconditioner.hpp"

#include <algorithm>
#include <cmath>

#include "core/simd.hpp"
#include "descent/lasso.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"
#include "linalg/vector_product.hpp"

namespace brisk::descent {
namespace {

// Rows in a sample for each column. Fewer leave a block nearly singular; with more, it is already
// within a tenth of the whole, unless the features have long tails. That shows in the passes of a step.
constexpr double least_rows_a_column = 3;
constexpr double most_rows_a_column = 400;
constexpr double passes_of_a_poor_sample = 12;

// All blocks together stay within 256 MB.
constexpr double most_block_elements = 32 << 20;

// What may be spent on blocks in any iteration, beyond the passes made: a fixed allowance, and the
// passes that they are bound to save.
constexpr double free_nanoseconds = 500'000;
constexpr double free_passes = 1;

// Added to a block's diagonal, as a share of it, so that collinear columns take equal steps. A penalty
// settles those by itself, and then only rounding needs covering.
double jitter(const Problem& problem) { return problem.l1 + problem.l2 > 0 ? 1e-14 : 1e-12; }

// Rough times on one core. They depend on the shape of the problem alone, and so does the result.
struct Costs {
    explicit Costs(const Problem& problem) {
        const auto stored = static_cast<double>(problem.x.stored()), n = static_cast<double>(problem.x.rows());
        const auto d = static_cast<double>(problem.x.cols() + 1), outputs = static_cast<double>(problem.outputs);
        const double length = stored / n;
        pass = stored * (problem.x.is_sparse() ? 1.5 + 0.1 * outputs : 0.4 + 0.05 * outputs) + (n + 4 * d) * outputs;
        sampled_row = outputs * std::min(10 + d + 0.02 * d * d, 30 + 4 * length + length * length);
        factoring = outputs * cholesky_nanoseconds(problem.x.cols() + 1);
        solving = outputs * d * d * 0.3;
    }

    double pass, sampled_row, factoring, solving;
};

// The diagonal element of M for a column and an output, when curvature and features are unrelated.
template <class Value>
Value diagonal(Value curvature, Value spread, Value l2) {
    const Value element = curvature * spread + l2;
    return xsimd::select(element > Value(0), element, Value(1));
}

}  // namespace

Preconditioner::Preconditioner(Context& context, const Objective& objective, ConstVector spreads, bool allow_blocks)
    : context_(context), objective_(objective), spreads_(spreads), allow_blocks_(allow_blocks),
      cols_(objective.design().cols()), outputs_(objective.problem().outputs), stride_(objective.design().stride()),
      curvatures_(stride_) {}

Chunks Preconditioner::column_chunks() const { return {cols_, grain_for(static_cast<double>(stride_))}; }

Chunks Preconditioner::output_chunks() const { return {outputs_, grain_for(0.3 * static_cast<double>(cols_ * cols_))}; }

void Preconditioner::update() {
    sum_curvatures();
    const Index sample_size = affordable_sample();
    exact_ = sample_size == objective_.problem().x.rows() && !objective_.loss().couples_outputs();
    if (sample_size == 0) return;
    passes_spent_ = objective_.passes();
    blocks_.resize(outputs_);
    const auto make_blocks = [&](Range outputs, int) {
        for (Index k = outputs.begin; k < outputs.end; ++k) {
            blocks_[k] = sample_block(k, sample_size);
            if (objective_.problem().l1 == 0) factor_cholesky(context_, row_major(blocks_[k].data(), cols_, cols_));
        }
    };
    if (outputs_ < context_.threads()) return make_blocks({0, outputs_}, 0);
    const Costs costs(objective_.problem());
    const double nanoseconds = costs.sampled_row * static_cast<double>(sample_size) + costs.factoring;
    parallel_for(context_, Chunks(outputs_, grain_for(nanoseconds / static_cast<double>(outputs_))), make_blocks);
}

void Preconditioner::sum_curvatures() {
    const Loss& loss = objective_.loss();
    const Chunks chunks(objective_.problem().x.rows(), grain_for(0.5 * static_cast<double>(stride_)));
    Buffer<double> parts;
    parallel_sum(context_, chunks, parts, curvatures_, [&](Range rows, Vector part, int) {
        for (Index i = rows.begin; i < rows.end; ++i) {
            for (Index k = 0; k < outputs_; ++k) part[k] += loss.curvature(i, k);
        }
    });
}

// The number of rows that each new block may be made from, or 0 to keep M as it is.
Index Preconditioner::affordable_sample() const {
    const Costs costs(objective_.problem());
    const auto n = static_cast<double>(objective_.problem().x.rows()), d = static_cast<double>(cols_);
    const bool too_large = static_cast<double>(outputs_) * d * d > most_block_elements ||
                           costs.solving > 4 * costs.pass + free_nanoseconds;
    if (!allow_blocks_ || too_large) return 0;
    const double passes = objective_.passes() - passes_spent_ + free_passes;
    const double budget = passes * costs.pass + free_nanoseconds - costs.factoring;
    const double rows =
        std::min(budget / costs.sampled_row, passes > passes_of_a_poor_sample ? n : most_rows_a_column * d);
    if (rows < std::min(n, least_rows_a_column * d)) return 0;
    return static_cast<Index>(2 * rows >= n ? n : rows);  // the exact Hessian is worth a little more
}

// Rows are picked in proportion to their curvature, at even steps along its running total. So the
// few rows near a class boundary, which make most of the Hessian, are all picked.
Buffer<double> Preconditioner::sample_block(Index output, Index sample_size) const {
    const Problem& problem = objective_.problem();
    const Index n = problem.x.rows();
    const double step = sample_size == n ? 0 : curvatures_[output] / static_cast<double>(sample_size);
    Buffer<std::int32_t> picks(std::min(n, sample_size + 1) + 1);
    Buffer<double> weights(picks.size());
    Index count = 0;
    const double steps_a_unit = step > 0 ? 1 / step : 0;
    double running = 0.5;  // in steps, of which a row takes one at most
    for (Index i = 0; i < n && count < picks.size(); ++i) {
        const double curvature = objective_.loss().curvature(i, output);
        picks[count] = static_cast<std::int32_t>(i);
        weights[count] = std::max(curvature, step);
        running += step > 0 ? std::min(curvature * steps_a_unit, 1.0) : curvature > 0;
        count += static_cast<Index>(running) > count;
    }
    picks.truncate(count);
    weights.truncate(count);

    const BorderedRows rows{problem.x, objective_.design().centre(), {}, problem.constant, picks, weights};
    Buffer<double> block = count > 0 ? gram(context_, rows) : Buffer<double>(cols_ * cols_, 0.0);
    for (Index j = 0; j < cols_; ++j) {
        double& element = block[j * cols_ + j];
        const double expected = curvatures_[output] * spreads_[j];
        // A column with few entries may have none in the sample.
        if (step > 0 && element < expected / 100) element += expected / 10;
        element = diagonal(1.0, element + jitter(problem) * std::max(element, expected), l2_of(j));
    }
    return block;
}

double Preconditioner::solve(ConstVector residual, Vector out) const {
    if (!is_diagonal()) solve_blocks(residual, out);
    std::fill(out.begin() + cols_ * stride_, out.end(), 0.0);
    return parallel_sum(context_, column_chunks(), [&](Range cols, int) {
        if (is_diagonal()) solve_diagonal(cols, residual, out);
        if (objective_.loss().couples_outputs()) centre_classes(cols, out);
        const Range range{cols.begin * stride_, cols.end * stride_};
        return inner_product(residual.slice(range), out.slice(range));
    });
}

void Preconditioner::solve_diagonal(Range cols, ConstVector residual, Vector out) const {
    using Values = Batch<double>;
    Index j = cols.begin;
    if (stride_ == 1) {
        const Index end = std::min(cols.end, objective_.penalised_cols());
        for (; j + lanes<double> <= end; j += lanes<double>) {
            store(&out[j], load(&residual[j]) / diagonal(Values(curvatures_[0]), load(&spreads_[j]), Values(l2_of(j))));
        }
        for (; j < cols.end; ++j) out[j] = residual[j] / diagonal(curvatures_[0], spreads_[j], l2_of(j));
    }
    for (; j < cols.end; ++j) {
        for (Index k = 0; k < stride_; k += lanes<double>) {
            const Values element = diagonal(load(&curvatures_[k]), Values(spreads_[j]), Values(l2_of(j)));
            store(&out[j * stride_ + k], load(&residual[j * stride_ + k]) / element);
        }
    }
}

// Adding the same to every class's coefficient changes no probability, so the multinomial optimum
// has coefficients that sum to 0 over the classes. Steps are kept in that subspace.
void Preconditioner::centre_classes(Range cols, Vector step) const {
    for (Index j = cols.begin; j < cols.end; ++j) {
        double* row = &step[j * stride_];
        Batch<double> sums(0);
        for (Index k = 0; k < stride_; k += lanes<double>) sums += load(row + k);
        const double mean = xsimd::reduce_add(sums) / static_cast<double>(outputs_);
        for (Index k = 0; k < stride_; k += lanes<double>) {
            const auto present = lane_numbers<double>() < static_cast<double>(outputs_ - k);
            store(row + k, xsimd::select(present, load(row + k) - mean, Batch<double>(0)));
        }
    }
}

void Preconditioner::solve_blocks(ConstVector residual, Vector out) const {
    std::fill(out.begin(), out.end(), 0.0);
    parallel_for(context_, output_chunks(), [&](Range outputs, int) {
        Buffer<double> x(cols_);
        for (Index k = outputs.begin; k < outputs.end; ++k) {
            for (Index j = 0; j < cols_; ++j) x[j] = residual[j * stride_ + k];
            solve_cholesky(row_major(blocks_[k].data(), cols_, cols_), x);
            for (Index j = 0; j < cols_; ++j) out[j * stride_ + k] = x[j];
        }
    });
}

Preconditioner::Step Preconditioner::step_with_l1(ConstVector from, ConstVector gradient, double scale,
                                                  Vector to) const {
    const LassoPenalty penalty{objective_.problem().l1 / scale, objective_.penalised_cols()};
    if (blocks_.empty()) {
        return parallel_sum(context_, column_chunks(), [&](Range cols, int) {
            double length = 0;
            for (Index j = cols.begin; j < cols.end; ++j) {
                for (Index k = 0, i = j * stride_; k < outputs_; ++k, ++i) {
                    const double element = diagonal(curvatures_[k], spreads_[j], l2_of(j));
                    const double pull = element * from[i] - gradient[i] / scale;
                    to[i] = soft_threshold(pull, j < penalty.count ? penalty.strength : 0) / element;
                    length += element * (to[i] - from[i]) * (to[i] - from[i]);
                }
            }
            return Step{length, true};
        });
    }
    // A step with the exact Hessian stands for a whole run of steps with a lesser M, one pass each.
    const double nanoseconds =
        (exact_ ? 100 : 1) *
        (2 * Costs(objective_.problem()).pass / static_cast<double>(outputs_) + free_nanoseconds / 5);
    const Chunks chunks(outputs_, grain_for(4 * cholesky_nanoseconds(cols_)));  // a few rounds of the lasso
    return parallel_sum(context_, chunks, [&](Range outputs, int) {
        Buffer<double> x(cols_), slope(cols_);
        Step step;
        for (Index k = outputs.begin; k < outputs.end; ++k) {
            for (Index j = 0; j < cols_; ++j) {
                x[j] = from[j * stride_ + k];
                slope[j] = gradient[j * stride_ + k] / scale;
            }
            step.finished &=
                minimise_lasso(context_, row_major(blocks_[k].data(), cols_, cols_), penalty, nanoseconds, x, slope);
            for (Index j = 0, i = k; j < cols_; ++j, i += stride_) {
                to[i] = x[j];
                step.length += (x[j] - from[i]) * (slope[j] - gradient[i] / scale);
            }
        }
        return step;
    });
}

}  // namespace brisk::descent
