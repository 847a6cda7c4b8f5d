#include "core/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <type_traits>
#include <utility>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "core/square.hpp"

namespace brisk {
namespace {

template <class S, class T>
void copy_row(Dense<const S> x, Index row, T* out, Index out_stride, Span<const double> centre) {
    const S* in = x.row(row);
    if (x.col_stride != 1 || out_stride != 1) {
        for (Index j = 0; j < x.cols; ++j) {
            out[j * out_stride] = static_cast<T>(in[j * x.col_stride] - (centre.empty() ? 0 : centre[j]));
        }
    } else if (centre.empty()) {
        for (Index j = 0; j < x.cols; ++j) out[j] = static_cast<T>(in[j]);
    } else {
        for (Index j = 0; j < x.cols; ++j) out[j] = static_cast<T>(in[j] - centre[j]);
    }
}

template <class S, class I, class T>
void copy_row(Csr<S, I> x, Index row, T* out, Index out_stride, Span<const double> centre) {
    for (Index j = 0; j < x.cols; ++j) out[j * out_stride] = centre.empty() ? 0 : static_cast<T>(-centre[j]);
    const Range entries = x.entries(row);
    for (Index k = entries.begin; k < entries.end; ++k) {
        const Index j = x.columns[k];
        out[j * out_stride] = static_cast<T>(x.values[k] - (centre.empty() ? 0 : centre[j]));
    }
}

template <class Form, class T>
void copy_each_row(Form x, Dense<T> out, Span<const double> centre) {
    for (Index i = 0; i < x.rows; ++i) copy_row(x, i, out.row(i), out.col_stride, centre);
}

// One square of a column-major matrix, as a frame is, into a row-major one.
template <class S, class T>
void copy_square(Dense<const S> x, Index row, Index col, Dense<T> out, Span<const double> centre) {
    // There are more columns than the hardware can follow, so each one's next lines are asked for.
    constexpr Index rows_ahead = 4 * cache_line / sizeof(S);
    Batch<T> square[lanes<T>];
    for (Index j = 0; j < lanes<T>; ++j) {
        const S* in = &x(row, col + j);
        prefetch(in + rows_ahead);
        const double offset = centre.empty() ? 0 : centre[col + j];
        T centred[lanes<T>];
        for (Index i = 0; i < lanes<T>; ++i) centred[i] = static_cast<T>(in[i] - offset);
        square[j] = load(centred);
    }
    transpose_square(square);
    for (Index i = 0; i < lanes<T>; ++i) store(out.row(row + i) + col, square[i]);
}

template <class S, class T>
void copy_all(Dense<const S> x, Dense<T> out, Span<const double> centre) {
    constexpr Index side = lanes<T>;
    if (x.row_stride != 1 || out.col_stride != 1 || x.rows < side || x.cols < side) {
        return copy_each_row(x, out, centre);
    }
    // The last square each way overlaps the one before it.
    for (Index j = 0; j < x.cols; j += side) {
        for (Index i = 0; i < x.rows; i += side) {
            copy_square(x, std::min(i, x.rows - side), std::min(j, x.cols - side), out, centre);
        }
    }
}

template <class S, class I, class T>
void copy_all(Csr<S, I> x, Dense<T> out, Span<const double> centre) {
    copy_each_row(x, out, centre);
}

template <class T>
bool is_bad(T value, Missing missing) {
    return missing == Missing::allowed ? std::isinf(value) : !std::isfinite(value);
}

template <class T>
bool any_bad(const T* values, Index count, Index stride, Missing missing) {
    Index i = 0;
    if (stride == 1) {
        const Batch<T> infinity(std::numeric_limits<T>::infinity());
        Mask<T> infinite(false), not_a_number(false);
        for (; i + lanes<T> <= count; i += lanes<T>) {
            const Batch<T> batch = load(values + i);
            infinite = infinite | (xsimd::abs(batch) == infinity);
            not_a_number = not_a_number | xsimd::isnan(batch);
        }
        if (xsimd::any(infinite) || (missing == Missing::rejected && xsimd::any(not_a_number))) return true;
    }
    for (; i < count; ++i) {
        if (is_bad(values[i * stride], missing)) return true;
    }
    return false;
}

// A scan runs at the speed of memory.
constexpr double nanoseconds_a_value = 0.1;

template <class T>
bool any_bad(Context& context, const T* values, Index count, Missing missing) {
    return 0 < parallel_sum(context, Chunks(count, grain_for(nanoseconds_a_value)), [&](Range range, int) {
               return Index{any_bad(values + range.begin, range.size(), 1, missing)};
           });
}

template <class T>
bool any_bad(Context& context, Dense<const T> x, Missing missing) {
    if (std::abs(x.row_stride) < std::abs(x.col_stride)) x = x.transposed();
    if (x.col_stride == 1 && x.row_stride == x.cols) return any_bad(context, x.data, x.rows * x.cols, missing);
    const Chunks chunks(x.rows, grain_for(nanoseconds_a_value * static_cast<double>(x.cols)));
    return 0 < parallel_sum(context, chunks, [&](Range rows, int) {
               Index bad = 0;
               for (Index i = rows.begin; i < rows.end; ++i) bad += any_bad(x.row(i), x.cols, x.col_stride, missing);
               return bad;
           });
}

template <class T, class I>
bool any_bad(Context& context, Csr<T, I> x, Missing missing) {
    return any_bad(context, x.values + x.starts[0], x.nonzeros(), missing);
}

template <class T, class Visitor>
void for_each_in_row(Dense<const T> x, Index row, Visitor visitor) {
    for (Index j = 0; j < x.cols; ++j) visitor(j, x(row, j));
}

template <class T, class I, class Visitor>
void for_each_in_row(Csr<T, I> x, Index row, Visitor visitor) {
    for (Index k = x.starts[row]; k < x.starts[row + 1]; ++k) visitor(x.columns[k], x.values[k]);
}

// Returns the highest of some columns, or a negative one if there is any, and how many fail to rise.
template <class I>
std::pair<Index, Index> survey_columns(const I* columns, Index count) {
    using Unsigned = std::make_unsigned_t<I>;
    // Few enough for a counter that is as narrow as a column, which keeps the loop in one vector width.
    constexpr Index block = Index{1} << 30;
    auto farthest = static_cast<Unsigned>(columns[0]);
    Index falls = 0;
    for (Index begin = 1; begin < count; begin += block) {
        const Index end = std::min(begin + block, count);
        Unsigned in_block = 0;
        for (Index k = begin; k < end; ++k) {
            farthest = std::max(farthest, static_cast<Unsigned>(columns[k]));
            in_block += columns[k] <= columns[k - 1];
        }
        falls += static_cast<Index>(in_block);
    }
    return {static_cast<I>(farthest), falls};
}

}  // namespace

template <class T>
void copy_rows(const Matrix& x, Range rows, Dense<T> out, Span<const double> centre) {
    x.visit([&](auto form) { copy_all(form.row_slice(rows), out, centre); });
}

template <class T>
void copy_rows(const Matrix& x, Span<const std::int32_t> rows, Dense<T> out, Span<const double> centre) {
    x.visit([&](auto form) {
        for (Index i = 0; i < rows.size(); ++i) copy_row(form, rows[i], out.row(i), out.col_stride, centre);
    });
}

template void copy_rows(const Matrix&, Range, Dense<float>, Span<const double>);
template void copy_rows(const Matrix&, Range, Dense<double>, Span<const double>);
template void copy_rows(const Matrix&, Span<const std::int32_t>, Dense<float>, Span<const double>);
template void copy_rows(const Matrix&, Span<const std::int32_t>, Dense<double>, Span<const double>);

void require_finite(Context& context, const Matrix& x, const char* name, Missing missing) {
    x.visit([&](auto form) {
        if (!any_bad(context, form, missing)) return;
        for (Index i = 0; i < form.rows; ++i) {
            for_each_in_row(form, i, [&](Index j, double value) {
                if (!is_bad(value, missing)) return;
                const char* what = std::isnan(value) ? "NaN" : "infinity";
                const char* advice = std::isnan(value) ? " Fill the gaps with an imputer, or drop their rows." : "";
                reject("Input ", name, " contains ", what, " at row ", i, ", column ", j, ".", advice);
            });
        }
    });
}

bool check_structure(const Matrix& x, Index capacity, const char* name) {
    return x.visit_sparse([&](auto form) {
        const auto* starts = form.starts;
        const auto* columns = form.columns;
        require(starts[0] == 0 && std::is_sorted(starts, starts + form.rows + 1) && starts[form.rows] <= capacity,
                "Sparse matrix ", name, " is corrupt: indptr must rise from 0 to at most the number of entries.");
        const Index count = form.nonzeros();
        if (count == 0) return true;

        // One flat loop vectorises where a loop over short rows would not. The columns may fall
        // only where a row begins, so those falls are taken off again.
        const auto [farthest, all_falls] = survey_columns(columns, count);
        require(farthest >= 0 && farthest < form.cols, "Sparse matrix ", name, " is corrupt: it holds index ", farthest,
                " on an axis of length ", form.cols, ".");
        Index falls = all_falls;
        for (Index i = 1; i < form.rows; ++i) {
            const Index k = starts[i];
            if (k > 0 && k < starts[i + 1]) falls -= columns[k] <= columns[k - 1];
        }
        return falls == 0;
    });
}

bool has_distinct_columns(const Matrix& x) {
    Buffer<bool> in_this_row(x.cols(), false);
    return x.visit_sparse([seen = in_this_row.data()](auto form) {
        bool repeated = false;
        for (Index i = 0; i < form.rows && !repeated; ++i) {
            const Range entries = form.entries(i);
            for (Index k = entries.begin; k < entries.end; ++k) repeated |= std::exchange(seen[form.columns[k]], true);
            for (Index k = entries.begin; k < entries.end; ++k) seen[form.columns[k]] = false;
        }
        return !repeated;
    });
}

}  // namespace brisk
