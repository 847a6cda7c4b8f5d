#include "decomposition/gram_product.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "linalg/vector_product.hpp"

namespace brisk::decomposition {
namespace {

// Dense rows that share each load of the vector, and are still in cache when they are read again.
constexpr Index dense_height = 4;

// Sparse rows enough to repay a call.
constexpr Index sparse_height = 64;

// A task has a sum for each column, so it should read several times as many values as that.
constexpr Index values_a_sum = 4;

// Past the last row, the last is repeated.
template <class T>
void point_to_rows(Dense<const T> x, const T* (&rows)[dense_height]) {
    for (Index r = 0; r < dense_height; ++r) rows[r] = x.row(std::min(r, x.rows - 1));
}

// out = x v, for a block of rows.
void multiply_block(const Matrix& block, const double* v, double* out) {
    if (block.is_sparse()) return multiply_sparse_vector(block, v, out);
    block.visit_dense([&](auto x) {
        const typename decltype(x)::Value* rows[dense_height];
        point_to_rows(x, rows);
        Batch<double> sums[dense_height];
        std::fill_n(sums, dense_height, Batch<double>(0));
        const Index whole = x.cols - x.cols % lanes<double>;
        for (Index j = 0; j < whole; j += lanes<double>) {
            for (Index r = 0; r < dense_height; ++r) sums[r] = fma(load_as<double>(rows[r] + j), load(v + j), sums[r]);
        }
        double totals[dense_height];
        for (Index r = 0; r < dense_height; ++r) {
            totals[r] = std::inner_product(rows[r] + whole, rows[r] + x.cols, v + whole, reduce_add(sums[r]));
        }
        std::copy_n(totals, x.rows, out);
    });
}

// out += transpose(x) weights, for a block of rows.
void add_block(const Matrix& block, const double* weights, double* out) {
    if (block.is_sparse()) return add_transposed_sparse_vector(block, weights, out);
    block.visit_dense([&](auto x) {
        const typename decltype(x)::Value* rows[dense_height];
        point_to_rows(x, rows);
        double factors[dense_height] = {};
        std::copy_n(weights, x.rows, factors);
        Index j = 0;
        for (; j + lanes<double> <= x.cols; j += lanes<double>) {
            Batch<double> sum = load(out + j);
            for (Index r = 0; r < dense_height; ++r)
                sum = fma(load_as<double>(rows[r] + j), Batch<double>(factors[r]), sum);
            store(out + j, sum);
        }
        for (; j < x.cols; ++j) {
            for (Index r = 0; r < dense_height; ++r) out[j] += rows[r][j] * factors[r];
        }
    });
}

// Calls visit(rows) for each block of a chunk.
template <class Visit>
void for_each_block(const Matrix& x, Range chunk, Visit visit) {
    const Index height = x.is_sparse() ? sparse_height : dense_height;
    for (Index first = chunk.begin; first < chunk.end; first += height)
        visit(Range{first, std::min(first + height, chunk.end)});
}

Index row_length(const Matrix& x) { return x.stored() / x.rows() + 1; }
Index grain(const Matrix& x) { return grain_for(0.3 * static_cast<double>(row_length(x))); }

double centre_times(Span<const double> centre, Span<const double> v) {
    return centre.empty() ? 0 : inner_product(centre, v);
}

// transpose(A) w, where weigh(rows, weights) writes w for a block of rows.
template <class Weigh>
Buffer<double> transposed_times(Context& context, const Matrix& x, Span<const double> centre, Weigh weigh) {
    constexpr Index most_chunks = 64;
    const Chunks chunks(x.rows(), std::max(grain(x), values_a_sum * x.cols() / row_length(x)), most_chunks);
    Buffer<double> parts, sums(x.cols() + 1);  // the last is that of w
    parallel_sum(context, chunks, parts, sums, [&](Range chunk, Span<double> part, int) {
        for_each_block(x, chunk, [&](Range rows) {
            double weights[sparse_height];
            weigh(rows, Span<double>(weights, rows.size()));
            add_block(x.row_slice(rows), weights, part.data());
            part[x.cols()] += std::accumulate(weights, weights + rows.size(), 0.0);
        });
    });
    const double total = sums[x.cols()];
    for (Index j = 0; j < centre.size(); ++j) sums[j] -= total * centre[j];
    sums.truncate(x.cols());
    return sums;
}

void check(const Matrix& x, Span<const double> centre, Span<const double> v, Index side) {
    require(x.rows() > 0 && v.size() == side && (centre.empty() || centre.size() == x.cols()),
            "The vector and the centre must fit X.");
    require(x.is_sparse() || x.visit_dense([](auto form) { return form.col_stride == 1 || form.cols == 1; }),
            "A dense X must be row-major.");
}

}  // namespace

Buffer<double> column_gram_times(Context& context, const Matrix& x, Span<const double> centre, Span<const double> v) {
    check(x, centre, v, x.cols());
    const double shift = centre_times(centre, v);
    return transposed_times(context, x, centre, [&](Range rows, Span<double> weights) {
        multiply_block(x.row_slice(rows), v.data(), weights.data());
        for (double& weight : weights) weight -= shift;
    });
}

Buffer<double> row_gram_times(Context& context, const Matrix& x, Span<const double> centre, Span<const double> v) {
    check(x, centre, v, x.rows());
    const Buffer<double> image = transposed_times(context, x, centre, [&](Range rows, Span<double> weights) {
        std::copy_n(&v[rows.begin], rows.size(), weights.data());
    });
    const double shift = centre_times(centre, image);
    Buffer<double> result(x.rows());
    parallel_for(context, Chunks(x.rows(), grain(x)), [&](Range chunk, int) {
        for_each_block(x, chunk,
                       [&](Range rows) { multiply_block(x.row_slice(rows), image.data(), &result[rows.begin]); });
        for (Index i = chunk.begin; i < chunk.end; ++i) result[i] -= shift;
    });
    return result;
}

}  // namespace brisk::decomposition
