#include "linalg/affine.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "linalg/padded_matrix.hpp"
#include "linalg/product.hpp"
#include "linalg/sparse_product.hpp"
#include "linalg/transpose.hpp"
#include "linalg/vector_product.hpp"

namespace brisk {
namespace {

// Whole register tiles, and few enough that a block of wide rows stays in the second-level cache.
constexpr Index block_rows = 8 * tile_rows;

// Laying `b` out for the matrix product takes as long as multiplying so many rows by it as it lies.
constexpr Index few_rows = 4;

// A range of columns adds to sums of its own, which is worthwhile if it has so many entries for each row.
constexpr Index least_entries_a_sum = 4;
constexpr Index most_partial_sums = Index{4} << 20;

template <class T>
struct Scratch {
    PaddedMatrix<T> rows, products;
};

// Checks the shapes, and returns what is added to the products. Sparse rows cannot be centred, so the
// image of the centre comes off the offset instead.
std::vector<double> shift_for(Index cols, bool sparse, Span<const double> centre, const Matrix& b,
                              Span<const double> offset) {
    require(!b.is_sparse() && b.rows() == cols && (centre.empty() || centre.size() == cols) &&
                (offset.empty() || offset.size() == b.cols()),
            "The model's arrays do not fit each other or the ", cols, " columns of X.");
    std::vector<double> shift(padded<double>(b.cols()));
    std::copy(offset.begin(), offset.end(), shift.begin());
    if (!sparse) return shift;
    b.visit_dense([&](auto form) {
        for (Index k = 0; k < centre.size(); ++k) {
            for (Index j = 0; j < form.cols; ++j) shift[j] -= centre[k] * form(k, j);
        }
    });
    return shift;
}

// A single column is laid out as one row.
template <class T>
PaddedMatrix<T> laid_out(const Matrix& b) {
    const Matrix source = b.cols() > 1 ? b : b.visit_dense([](auto form) { return Matrix(form.transposed()); });
    PaddedMatrix<T> factor(source.rows(), source.cols());
    copy_rows(source, Range{0, source.rows()}, factor.view());
    return factor;
}

// Returns whether every result is finite. NaN or infinity in a row of x always spoils its products.
template <class Sum, class T>
bool write_results(Dense<Sum> products, const std::vector<double>& shift, Dense<T> out) {
    int spoilt = 0;
    const auto write = [&spoilt](T& place, double sum) {
        const T value = static_cast<T>(sum);
        place = value;
        spoilt |= value - value != 0;
    };
    if (products.row_stride == 1 && out.row_stride == 1 && out.cols == 1) {
        const double common = shift[0];
        for (Index i = 0; i < out.rows; ++i) write(out.data[i], products.data[i] + common);
    } else {
        for (Index i = 0; i < out.rows; ++i) {
            for (Index j = 0; j < out.cols; ++j) write(out(i, j), products.row(i)[j] + shift[j]);
        }
    }
    return spoilt == 0;
}

// The same for rows of products that are padded to whole vectors, and a `shift` that is too. Each row's last
// vector runs on into the next rows, which are written after it, so those near the end are left to the above.
template <class T>
bool write_padded_results(Dense<T> products, const std::vector<double>& shift, Dense<T> out) {
    const bool packed = out.col_stride == 1 && out.row_stride == out.cols && out.cols > 1;
    const Index overrun = ceil_div(padded<double>(out.cols) - out.cols, out.cols);
    const Index rows = packed ? std::max<Index>(out.rows - overrun, 0) : 0;
    Mask<double> spoilt(false);
    for (Index i = 0; i < rows; ++i) {
        const T* const sums = products.row(i);
        T* const results = out.row(i);
        for (Index j = 0; j < out.cols; j += lanes<double>) {
            const Batch<double> values = load_as<double>(sums + j) + load(&shift[j]);
            values.store_unaligned(results + j);
            spoilt = spoilt | isnan(values - values);
        }
    }
    const Range rest{rows, out.rows};
    return write_results(products.row_slice(rest), shift, out.row_slice(rest)) && none(spoilt);
}

// The products of some rows with the laid out `factor`.
template <class T>
Dense<T> multiply_block(const Matrix& whole, Range rows, Span<const double> centre, const PaddedMatrix<T>& factor,
                        bool single, Scratch<T>& scratch) {
    const Matrix x = whole.row_slice(rows);
    T* const first = scratch.products.row(0);
    const Dense<T> products = single ? row_major(first, x.rows(), 1) : scratch.products.view().row_slice({0, x.rows()});
    if (x.is_sparse()) {
        single ? multiply_sparse_vector(x, factor.row(0), first) : multiply_sparse(x, factor.view(), products);
        return products;
    }
    const Dense<const T> block = x.visit_dense([&](auto form) -> Dense<const T> {
        if constexpr (std::is_same_v<decltype(form), Dense<const T>>) {
            // A vector may run from a short row into the next ones, whose values then meet the factor's padding.
            const bool may_overrun = form.row_stride == form.cols && rows.end + lanes<T> <= whole.rows();
            if (centre.empty() && form.col_stride == 1 && (!single || form.cols >= lanes<T> || may_overrun))
                return form;
        }
        if (scratch.rows.rows() < x.rows()) scratch.rows = PaddedMatrix<T>(x.rows(), x.cols());
        copy_rows(x, Range{0, x.rows()}, scratch.rows.view(), centre);
        return scratch.rows.view().row_slice({0, x.rows()});
    });
    single ? multiply_vector(block, factor.row(0), first) : multiply(block, in_place(factor.view()), products);
    return products;
}

// For a few sparse rows, which touch too little of a wide `b` to repay laying it out.
template <class Sparse, class Factor>
void multiply_few_entries(Sparse x, Factor b, Dense<double> products) {
    for (Index i = 0; i < x.rows; ++i) {
        const Range entries = x.entries(i);
        for (Index j = 0; j < b.cols; ++j) {
            double sum = 0;
            for (Index k = entries.begin; k < entries.end; ++k) sum += double{x.values[k]} * b(x.columns[k], j);
            products(i, j) = sum;
        }
    }
}

template <class T>
bool map_few_entries(const Matrix& x, const Matrix& b, const std::vector<double>& shift, Dense<T> out) {
    Buffer<double> sums(out.rows * out.cols);
    const Dense<double> products = row_major(sums.data(), out.rows, out.cols);
    x.visit_sparse(
        [&](auto rows) { b.visit_dense([&](auto factor) { multiply_few_entries(rows, factor, products); }); });
    return write_results(products, shift, out);
}

// The transpose of `b`, if it can be multiplied by a vector as it lies. Otherwise it has no data.
template <class T>
Dense<const T> usable_transpose(const Matrix& b) {
    return b.visit_dense([](auto form) -> Dense<const T> {
        if constexpr (std::is_same_v<decltype(form), Dense<const T>>) {
            if (form.row_stride == 1 && form.rows >= lanes<T>) return form.transposed();
        }
        return {};
    });
}

template <class T>
bool map_few_rows(const Matrix& x, Span<const double> centre, Dense<const T> transpose,
                  const std::vector<double>& shift, Dense<T> out) {
    Buffer<T> row(x.cols()), sums(out.rows * out.cols);
    for (Index i = 0; i < x.rows(); ++i) {
        copy_rows(x, Range{i, i + 1}, row_major(row.data(), 1, x.cols()), centre);
        multiply_vector(transpose, row.data(), sums.data() + i * out.cols);
    }
    return write_results(row_major(sums.data(), out.rows, out.cols), shift, out);
}

template <class T>
bool map_blocks(Context& context, const Matrix& x, Span<const double> centre, const Matrix& b,
                const std::vector<double>& shift, Dense<T> out) {
    const PaddedMatrix<T> factor = laid_out<T>(b);
    const Index height = std::min(block_rows, x.rows());
    PerWorker<Scratch<T>> scratch(context, [&] { return Scratch<T>{{}, PaddedMatrix<T>(height, b.cols())}; });
    const double row_length = static_cast<double>(x.stored()) / static_cast<double>(std::max<Index>(x.rows(), 1));
    const Index grain = grain_for(0.3 * row_length * static_cast<double>(ceil_div(b.cols(), lanes<T>)));
    const Chunks chunks(x.rows(), grain, Chunks::default_most, block_rows);
    return 0 == parallel_sum(context, chunks, [&](Range chunk, int worker) {
               Index spoilt_blocks = 0;
               for (Index i = chunk.begin; i < chunk.end; i += block_rows) {
                   const Range rows{i, std::min(i + block_rows, chunk.end)};
                   const Dense<T> products = multiply_block(x, rows, centre, factor, b.cols() == 1, scratch[worker]);
                   spoilt_blocks += !write_padded_results(products, shift, out.row_slice(rows));
               }
               return spoilt_blocks;
           });
}

}  // namespace

template <class T>
void affine_map(Context& context, const Matrix& x, Span<const double> centre, const Matrix& b,
                Span<const double> offset, Dense<T> out) {
    const std::vector<double> shift = shift_for(x.cols(), x.is_sparse(), centre, b, offset);
    if (b.cols() == 0) return require_finite(context, x);
    const bool finite = [&] {
        if (x.is_sparse() && x.stored() + x.rows() < b.rows()) return map_few_entries(x, b, shift, out);
        const Dense<const T> transpose = usable_transpose<T>(b);
        if (!x.is_sparse() && x.rows() <= few_rows && transpose.data)
            return map_few_rows(x, centre, transpose, shift, out);
        return map_blocks(context, x, centre, b, shift, out);
    }();
    if (!finite) require_finite(context, x);
}

template <class T>
void affine_map_of_columns(Context& context, const Matrix& columns, Span<const double> centre, const Matrix& b,
                           Span<const double> offset, Dense<T> out) {
    const std::vector<double> shift = shift_for(columns.rows(), true, centre, b, offset);
    if (b.cols() == 0) return require_finite(context, SparseTranspose(context, columns).matrix());
    const PaddedMatrix<double> factor = laid_out<double>(b);
    const Index stride = out.cols == 1 ? 1 : factor.stride();
    Buffer<double> sums(out.rows * stride), parts;
    const auto as_matrix = [&](double* values) { return Dense<double>{values, out.rows, out.cols, stride, 1}; };
    const Index most_chunks =
        std::min(columns.stored() / (least_entries_a_sum * out.rows), most_partial_sums / sums.size());
    const Index grain = grain_for(static_cast<double>(columns.stored()) / static_cast<double>(columns.rows()));
    parallel_sum(context, Chunks(columns.rows(), grain, most_chunks), parts, sums,
                 [&](Range range, Span<double> part, int) {
                     const Matrix some = columns.row_slice(range);
                     if (out.cols == 1)
                         return add_transposed_sparse_vector(some, factor.row(0) + range.begin, part.data());
                     add_transposed_sparse(some, factor.view().row_slice(range), as_matrix(part.data()));
                 });
    if (!write_results(as_matrix(sums.data()), shift, out))
        require_finite(context, SparseTranspose(context, columns).matrix());
}

template void affine_map(Context&, const Matrix&, Span<const double>, const Matrix&, Span<const double>, Dense<float>);
template void affine_map(Context&, const Matrix&, Span<const double>, const Matrix&, Span<const double>, Dense<double>);
template void affine_map_of_columns(Context&, const Matrix&, Span<const double>, const Matrix&, Span<const double>,
                                    Dense<float>);
template void affine_map_of_columns(Context&, const Matrix&, Span<const double>, const Matrix&, Span<const double>,
                                    Dense<double>);

}  // namespace brisk
