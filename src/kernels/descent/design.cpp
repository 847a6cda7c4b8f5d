#include "descent/design.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/product.hpp"
#include "linalg/sparse_product.hpp"
#include "linalg/vector_product.hpp"

namespace brisk::descent {
namespace {

// Whole register tiles, and whole vectors of single scores.
constexpr Index row_step = 24;

// A block and its scores fit the first-level cache, unless the rows are too wide for that.
constexpr Index block_values = 3000;

// Each chunk of rows has a product of its own. Together they stay within 32 MB, and are cheap to add up.
constexpr Index most_partial_sums = Index{4} << 20;
constexpr Index most_chunks = 128;
constexpr Index least_entries_a_dense_sum = 192;
constexpr Index least_entries_a_sparse_sum = 4;

// A sparse matrix so wide that this allows fewer chunks is transposed instead. But for a single output,
// the ends of shorter columns than this would cost more in mispredicted branches than their entries do.
constexpr Index least_sparse_chunks = 6;
constexpr Index least_entries_a_transposed_row = 24;

Index affordable_products(const Matrix& x, Index size) {
    const Index by_work =
        x.stored() / (x.cols() * (x.is_sparse() ? least_entries_a_sparse_sum : least_entries_a_dense_sum));
    return std::max<Index>(2, std::min({most_chunks, most_partial_sums / size, by_work}) / 2 * 2);
}

double nanoseconds_an_entry(Index stride) { return 0.5 + 0.06 * static_cast<double>(stride); }

std::vector<Index> cut_by_entries(const Matrix& x, Index entries_a_task) {
    std::vector<Index> cuts{0};
    x.visit_sparse([&](auto form) {
        Index work = 0;
        for (Index i = 0; i < form.rows; ++i) {
            work += 1 + form.entries(i).size();
            if (work < entries_a_task && i + 1 < form.rows) continue;
            cuts.push_back(i + 1);
            work = 0;
        }
    });
    return cuts;
}

}  // namespace

Design::Design(Context& context, const Problem& problem, ConstVector centre)
    : context_(context), x_(problem.x), outputs_(problem.outputs), constant_(problem.constant), centre_(centre),
      row_length_(1 + x_.stored() / x_.rows()),
      block_rows_(std::max<Index>(block_values / (row_length_ + stride()) / row_step, 2) * row_step),
      most_products_(affordable_products(x_, size())), scratch_(context, [this] { return make_scratch(); }) {
    if (!x_.is_sparse() || most_products_ >= least_sparse_chunks) return;
    if (outputs_ == 1 && x_.stored() < least_entries_a_transposed_row * x_.cols()) return;
    transpose_ = SparseTranspose(context, x_);
    const Index least_entries = grain_for(nanoseconds_an_entry(stride()));
    column_cuts_ = cut_by_entries(transpose_.matrix(), std::max(least_entries, x_.stored() / Chunks::default_most));
    residuals_ = Buffer<double>(padded<double>(x_.rows() * stride()), 0.0);
}

Design::Scratch Design::make_scratch() const {
    const Index height = std::min(block_rows_, x_.rows());
    Scratch scratch{PaddedMatrix<double>(x_.is_sparse() ? 0 : height, cols()),
                    Buffer<double>(padded<double>(height * stride()), 0.0)};
    for (Index i = 0; i < scratch.rows.rows(); ++i) scratch.rows(i, cols() - 1) = constant_;
    return scratch;
}

Buffer<double> Design::parameters_of(Dense<const double> model) const {
    Buffer<double> parameters(size(), 0.0);
    const Dense<double> w = as_matrix(parameters.data(), cols());
    copy_rows(model.transposed(), Range{0, cols()}, w);
    for (Index j = 0; j < centre_.size(); ++j) {
        for (Index k = 0; k < outputs_; ++k) w(cols() - 1, k) += centre_[j] * w(j, k) / constant_;
    }
    return parameters;
}

void Design::write_model(ConstVector parameters, Model model) const {
    const Dense<const double> w = as_matrix(parameters.data(), cols());
    copy_rows(w, Range{0, cols()}, model.transposed());
    for (Index k = 0; k < outputs_; ++k) {
        double shift = 0;
        for (Index j = 0; j < centre_.size(); ++j) shift += centre_[j] * model(k, j);
        if (!centre_.empty()) model(k, cols() - 1) -= shift / constant_;
    }
}

double Design::sweep(ConstVector parameters, const RowStep& step, Vector product) {
    if (!x_.is_sparse()) {
        return sum_blocks(product, [&](Range rows, Scratch& scratch, double* part) {
            return add_dense_block(rows, parameters, step, scratch, part);
        });
    }
    const Buffer<double> offsets = sparse_offsets(parameters);
    const Vector totals = product.slice({x_.cols() * stride(), cols() * stride()});
    const auto score = [&](Range rows, double* scores, double* residual_totals) {
        return score_sparse_rows(rows, parameters, offsets, step, scores, residual_totals);
    };
    double sum = 0;
    if (residuals_.empty()) {
        sum = sum_blocks(product, [&](Range rows, Scratch& scratch, double* part) {
            const double term = score(rows, scratch.scores.data(), part + x_.cols() * stride());
            scatter_sparse_rows(rows, scratch.scores.data(), part);
            return term;
        });
        const Chunks features(centre_.size(), grain_for(nanoseconds_an_entry(stride())));
        parallel_for(context_, features, [&](Range range, int) { subtract_centre(range, totals, product); });
    } else {
        sum = sum_chunks(row_chunks(Chunks::default_most), totals, [&](Range rows, double* part, int) {
            return score(rows, &residuals_[rows.begin * stride()], part);
        });
        parallel_for(context_, static_cast<Index>(column_cuts_.size()) - 1, [&](Index task, int) {
            const Range range{column_cuts_[task], column_cuts_[task + 1]};
            multiply_sparse_rows(transpose_.matrix().row_slice(range), residuals_.data(),
                                 &product[range.begin * stride()]);
            subtract_centre(range, totals, product);
        });
        std::fill(totals.end(), product.end(), 0.0);
    }
    for (double& total : totals) total *= constant_;
    return sum;
}

Chunks Design::row_chunks(Index most) const {
    const Index grain = grain_for(nanoseconds_an_entry(stride()) * static_cast<double>(row_length_));
    return {x_.rows(), grain, most, row_step};
}

// Sets `total` to the sum of what body(rows, part, worker) adds to its part, and returns the sum of its results.
template <class Body>
double Design::sum_chunks(const Chunks& chunks, Vector total, Body body) {
    std::vector<double> terms(ceil_div(x_.rows(), row_step));
    parallel_sum(context_, chunks, parts_, total, [&](Range rows, Vector part, int worker) {
        terms[rows.begin / row_step] = body(rows, part.data(), worker);
    });
    return std::accumulate(terms.begin(), terms.end(), 0.0);
}

// The same for body(rows, scratch, part), on blocks of rows that stay in cache for both products.
template <class Body>
double Design::sum_blocks(Vector total, Body body) {
    return sum_chunks(row_chunks(most_products_), total, [&](Range chunk, double* part, int worker) {
        double sum = 0;
        for (Index i = chunk.begin; i < chunk.end; i += block_rows_) {
            context_.check_interrupt();
            sum += body(Range{i, std::min(i + block_rows_, chunk.end)}, scratch_[worker], part);
        }
        return sum;
    });
}

double Design::add_dense_block(Range rows, ConstVector parameters, const RowStep& step, Scratch& scratch,
                               double* product) const {
    const Dense<double> block = scratch.rows.view().row_slice({0, rows.size()});
    const Dense<double> scores = as_matrix(scratch.scores.data(), rows.size());
    copy_rows(x_, rows, block, centre_);
    if (outputs_ == 1) {
        multiply_vector(block, parameters.data(), scores.data);
        const double term = step(rows, scores.data);
        add_transposed_vector(block, scores.data, product);
        return term;
    }
    multiply(block, in_place(as_matrix(parameters.data(), cols())), scores);
    const double term = step(rows, scores.data);
    multiply(block.transposed(), in_place(scores), as_matrix(product, cols()), Update::add);
    return term;
}

void Design::multiply_sparse_rows(const Matrix& a, const double* b, double* c) const {
    if (outputs_ == 1) return multiply_sparse_vector(a, b, c);
    multiply_sparse(a, as_matrix(b, a.cols()), as_matrix(c, a.rows()));
}

// The scores of a row of zeros.
Buffer<double> Design::sparse_offsets(ConstVector parameters) {
    const Index width = stride();
    Buffer<double> offsets(width);
    const Chunks chunks(centre_.size(), grain_for(nanoseconds_an_entry(width)));
    parallel_sum(context_, chunks, parts_, offsets, [&](Range features, Vector part, int) {
        const double* w = &parameters[features.begin * width];
        if (outputs_ == 1) {
            part[0] = inner_product(centre_.slice(features), {w, features.size()});
        } else {
            add_transposed_vector(as_matrix(w, features.size()), &centre_[features.begin], part.data());
        }
    });
    for (Index k = 0; k < width; ++k) offsets[k] = constant_ * parameters[x_.cols() * width + k] - offsets[k];
    return offsets;
}

// Leaves the residuals in `scores`, and adds them up for each output in `totals`.
double Design::score_sparse_rows(Range rows, ConstVector parameters, ConstVector offsets, const RowStep& step,
                                 double* scores, double* totals) const {
    const Index width = stride();
    multiply_sparse_rows(x_.row_slice(rows), parameters.data(), scores);
    if (outputs_ == 1) {
        std::for_each(scores, scores + rows.size(), [offset = offsets[0]](double& score) { score += offset; });
        const double term = step(rows, scores);
        *totals += std::reduce(scores, scores + rows.size());
        return term;
    }
    for (Index i = 0; i < rows.size(); ++i) {
        for (Index k = 0; k < width; ++k) scores[i * width + k] += offsets[k];
    }
    const double term = step(rows, scores);
    for (Index i = 0; i < rows.size(); ++i) {
        for (Index k = 0; k < width; ++k) totals[k] += scores[i * width + k];
    }
    return term;
}

void Design::scatter_sparse_rows(Range rows, const double* residuals, double* product) const {
    if (outputs_ == 1) return add_transposed_sparse_vector(x_.row_slice(rows), residuals, product);
    add_transposed_sparse(x_.row_slice(rows), as_matrix(residuals, rows.size()), as_matrix(product, x_.cols()));
}

void Design::subtract_centre(Range features, ConstVector totals, Vector product) const {
    if (centre_.empty()) return;
    const Index width = stride();
    for (Index j = features.begin; j < features.end; ++j) {
        const double centre = centre_[j];
        for (Index k = 0; k < width; ++k) product[j * width + k] -= centre * totals[k];
    }
}

}  // namespace brisk::descent
