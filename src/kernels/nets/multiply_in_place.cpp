#include "nets/multiply_in_place.hpp"

#include <algorithm>
#include <optional>

#include "core/denormals.hpp"
#include "linalg/product.hpp"
#include "linalg/sparse_product.hpp"
#include "nets/columns.hpp"

namespace brisk::nets {
namespace {

// Up to this many rows do not repay copying a block of weights.
constexpr Index most_rows_unpacked = 3 * tile_rows;

// The weights are then read once, from memory, as this many streams: few enough for the hardware to follow.
constexpr Index streams = 16;

// A copied block stays in the second-level cache while the rows go by. Its own rows are long enough
// to be read from memory at full speed, and there are enough of them to repay each pass over the sums.
constexpr Index block_bytes = 256 << 10, most_block_row_bytes = 2 << 10, most_block_rows = 512;

// The weights that a sparse row names are gathered this many rows at a time, and stay in cache.
constexpr Index entries_at_once = 16;

template <class T>
std::optional<Dense<const T>> as_row_major(const Matrix& matrix) {
    return matrix.visit_dense([](auto form) -> std::optional<Dense<const T>> {
        if constexpr (std::is_same_v<decltype(form), Dense<const T>>) {
            if (form.col_stride == 1) return form;
        }
        return std::nullopt;
    });
}

template <class T>
Dense<const T> copy_of(const Matrix& matrix, Range cols, Room<T>& spare) {
    const Dense<T> block = spare.shaped(matrix.rows(), cols.size());
    copy_rows(columns_of(matrix, cols), Range{0, matrix.rows()}, block);
    return block;
}

template <class T>
void add_block(Context& context, const Matrix& x, Range depth, Dense<const T> weights, Dense<T> sums,
               SpareBlocks<T>& spare) {
    context.check_interrupt();
    const FlushDenormals flush;
    const auto usable = as_row_major<T>(x);
    multiply(usable ? usable->col_slice(depth) : copy_of(x, depth, spare.inputs), in_place(weights), sums,
             depth.begin == 0 ? Update::assign : Update::add);
}

// A vector may run past the end of a row of weights into the next ones, which only fills the
// product's padding. So only the last rows need copying.
template <class T>
void multiply_few_rows(Context& context, const Matrix& x, Dense<const T> weights, Range cols, Dense<T> sums,
                       SpareBlocks<T>& spare) {
    for (Index k = 0; k < weights.rows; k += streams) {
        const Range depth{k, std::min(k + streams, weights.rows)};
        const Dense<const T> block = weights.row_slice(depth);
        const bool has_room = padded<T>(weights.cols) <= (weights.rows - depth.end + 1) * weights.cols;
        add_block(context, x, depth, has_room ? block.col_slice(cols) : copy_of(block, cols, spare.weights), sums,
                  spare);
    }
}

template <class T>
void multiply_many_rows(Context& context, const Matrix& x, const Matrix& weights, Range cols, Dense<T> sums,
                        SpareBlocks<T>& spare) {
    constexpr Index size = sizeof(T);
    const Index width = std::min(padded<T>(cols.size()), most_block_row_bytes / size);
    const Index height = std::min(block_bytes / (width * size), most_block_rows);
    for (Index j = 0; j < cols.size(); j += width) {
        const Range part{j, std::min(j + width, cols.size())}, source{cols.begin + j, cols.begin + part.end};
        for (Index k = 0; k < weights.rows(); k += height) {
            const Range depth{k, std::min(k + height, weights.rows())};
            add_block(context, x, depth, copy_of(weights.row_slice(depth), source, spare.weights), sums.col_slice(part),
                      spare);
        }
    }
}

// The last vector of columns overlaps the one before it, so nothing past a row's end is read.
template <class T>
void multiply_entries(const Matrix& x, Dense<const T> weights, Dense<T> sums) {
    const FlushDenormals flush;
    const Range whole{0, weights.cols / lanes<T> * lanes<T>}, last{weights.cols - lanes<T>, weights.cols};
    for (Index i = 0; i < x.rows(); ++i) {
        const Range row{i, i + 1};
        store(sums.row(i) + padded<T>(sums.cols) - lanes<T>, Batch<T>(0));
        multiply_sparse(x.row_slice(row), weights.col_slice(whole), sums.row_slice(row));
        if (whole.end < last.end)
            multiply_sparse(x.row_slice(row), weights.col_slice(last), sums.row_slice(row).col_slice(last));
    }
}

// For weights that are narrower than a vector, or of another type or order.
template <class T>
void gather_and_multiply(const Matrix& x, const Matrix& weights, Dense<T> sums, SpareBlocks<T>& spare) {
    const FlushDenormals flush;
    const Dense<T> gathered = spare.weights.shaped(entries_at_once, sums.cols);
    T values[entries_at_once];
    std::int32_t columns[entries_at_once];
    for (Index i = 0; i < x.rows(); ++i) {
        std::fill_n(sums.row(i), padded<T>(sums.cols), 0);
        const Range entries = x.visit_sparse([i](auto form) { return form.entries(i); });
        for (Index first = entries.begin; first < entries.end; first += entries_at_once) {
            const Index count = std::min(entries_at_once, entries.end - first);
            x.visit_sparse([&](auto form) {
                std::copy_n(form.values + first, count, values);
                std::copy_n(form.columns + first, count, columns);
            });
            copy_rows(weights, Span<const std::int32_t>(columns, count), gathered);
            multiply(row_major(values, 1, count), in_place(gathered.row_slice({0, count})), sums.row_slice({i, i + 1}),
                     Update::add);
        }
    }
}

}  // namespace

template <class T>
void multiply_in_place(Context& context, const Matrix& x, const Matrix& weights, Range cols, Dense<T> sums,
                       SpareBlocks<T>& spare) {
    const auto usable = as_row_major<T>(weights);
    if (x.is_sparse()) {
        if (usable && cols.size() >= lanes<T>) return multiply_entries(x, usable->col_slice(cols), sums);
        return gather_and_multiply(x, columns_of(weights, cols), sums, spare);
    }
    if (usable && usable->row_stride == usable->cols && x.rows() <= most_rows_unpacked)
        return multiply_few_rows(context, x, *usable, cols, sums, spare);
    multiply_many_rows(context, x, weights, cols, sums, spare);
}

template void multiply_in_place(Context&, const Matrix&, const Matrix&, Range, Dense<float>, SpareBlocks<float>&);
template void multiply_in_place(Context&, const Matrix&, const Matrix&, Range, Dense<double>, SpareBlocks<double>&);

}  // namespace brisk::nets
