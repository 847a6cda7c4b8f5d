#include "descent/dual_coefficients.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "linalg/prefetch_row.hpp"
#include "linalg/sparse_product.hpp"
#include "linalg/vector_product.hpp"

namespace brisk::descent {
namespace {

// Further into a row, the hardware can follow it.
constexpr Index most_bytes_prefetched = 128 * cache_line;

Index stride_for(const Matrix& x, Index outputs) {
    if (!x.is_sparse()) return padded<double>(x.cols());
    return outputs == 1 ? 1 : padded<double>(outputs);
}

}  // namespace

Buffer<double> squared_row_lengths(Context& context, const Problem& problem) {
    const Matrix& x = problem.x;
    Buffer<double> lengths(x.rows());
    const Chunks chunks(x.rows(), grain_for(static_cast<double>(x.stored()) / static_cast<double>(x.rows())));
    const double total = parallel_sum(context, chunks, [&](Range rows, int) {
        Buffer<double> values;
        for (Index i = rows.begin; i < rows.end; ++i) {
            const Matrix row = !x.is_sparse() ? x.row_slice({i, i + 1}) : x.visit_sparse([&](auto form) {
                return Matrix(row_major(form.values + form.starts[i], 1, form.entries(i).size()));
            });
            values.make_room(row.cols());
            copy_rows(row, Range{0, 1}, row_major(values.data(), 1, row.cols()));
            const Span<const double> entries(values.data(), row.cols());
            lengths[i] = inner_product(entries, entries) + intercept_share * problem.constant * problem.constant;
        }
        return std::accumulate(lengths.begin() + rows.begin, lengths.begin() + rows.end, 0.0);
    });
    if (!std::isfinite(total)) {
        require_finite(context, x);
        reject("Input X holds values so large that the sum of their squares is infinite in float64.");
    }
    return lengths;
}

DualCoefficients::DualCoefficients(const Problem& problem, Index outputs)
    : x_(problem.x), outputs_(outputs), stride_(stride_for(x_, outputs)), constant_(problem.constant),
      values_(stride_ * (x_.is_sparse() ? x_.cols() : outputs), 0.0), last_(outputs, 0.0), last_due_(outputs, 0.0),
      converted_row_(x_.is_sparse() ? 0 : x_.cols()) {}

Dense<double> DualCoefficients::matrix() {
    return {values_.data(), x_.cols(), outputs_, x_.is_sparse() ? stride_ : 1, x_.is_sparse() ? 1 : stride_};
}

void DualCoefficients::prefetch_row(Index i) const { brisk::prefetch_row(x_, i, most_bytes_prefetched); }

const double* DualCoefficients::dense_row(Index i) {
    return x_.visit_dense([&](const auto& form) -> const double* {
        if constexpr (std::is_same_v<decltype(form.row(i)), const double*>) {
            if (form.col_stride == 1) return form.row(i);
        }
        for (Index j = 0; j < form.cols; ++j) converted_row_[j] = form(i, j);
        return converted_row_.data();
    });
}

void DualCoefficients::score(Index i, double* scores) {
    if (!x_.is_sparse()) {
        dense_row_ = dense_row(i);
        for (Index k = 0; k < outputs_; ++k) {
            scores[k] = inner_product({dense_row_, x_.cols()}, {&values_[k * stride_], x_.cols()});
        }
    } else {
        sparse_row_ = x_.row_slice({i, i + 1});
        if (outputs_ == 1) multiply_sparse_vector(sparse_row_, values_.data(), scores);
        if (outputs_ > 1) multiply_sparse(sparse_row_, matrix(), row_major(scores, 1, outputs_));
    }
    for (Index k = 0; k < outputs_; ++k) scores[k] += constant_ * last_[k];
}

void DualCoefficients::add(const double* factors) {
    if (!x_.is_sparse()) {
        const Index cols = x_.cols();
        for (Index k = 0; k < outputs_; ++k) {
            const double factor = factors[k];
            double* w = &values_[k * stride_];
            for (Index j = 0; factor != 0 && j < cols; ++j) w[j] += factor * dense_row_[j];
        }
    } else if (outputs_ == 1) {
        add_transposed_sparse_vector(sparse_row_, factors, values_.data());
    } else {
        add_transposed_sparse(sparse_row_, row_major(factors, 1, outputs_), matrix());
    }
    for (Index k = 0; k < outputs_; ++k) {
        last_[k] += intercept_share * constant_ * factors[k];
        last_due_[k] += constant_ * factors[k];
    }
}

double DualCoefficients::settle_intercepts() {
    double largest = 0;
    for (Index k = 0; k < outputs_; ++k) {
        const double change = intercept_share * (last_due_[k] - last_[k]);
        last_[k] += change;
        largest = std::max(largest, std::abs(constant_ * change));
    }
    return largest;
}

void DualCoefficients::write(Model model) {
    copy_rows(matrix().transposed(), Range{0, outputs_}, model);
    for (Index k = 0; k < outputs_; ++k) model(k, x_.cols()) = last_[k];
}

}  // namespace brisk::descent
