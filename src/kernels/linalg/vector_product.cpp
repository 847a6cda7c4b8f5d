#include "linalg/vector_product.hpp"

#include <algorithm>

#include "core/simd.hpp"
#include "core/square.hpp"

namespace brisk {
namespace {

// Enough independent sums to hide the latency of a multiply-add.
constexpr int streams = 4;

// The sum of each of a square of vectors, which it overwrites. xsimd's haddp misorders float32's on AVX-512.
template <class T>
XSIMD_INLINE Batch<T> sum_each(Batch<T>* vectors) {
    for (Index half = lanes<T> / 2; half > 0; half /= 2) {
        for (Index i = 0; i < half; ++i) {
            const Batch<T> a = vectors[i], b = vectors[half + i];
            vectors[i] = detail::interleave<0>(a, b) + detail::interleave<1>(a, b);
        }
    }
    return vectors[0];
}

// The products of `b` with some rows, not yet summed across the lanes. The last row stands in for any past it.
template <class T>
XSIMD_INLINE void multiply_rows(Dense<const T> a, Index first, const T* b, Batch<T> tail, Batch<T>* out) {
    const T* rows[streams];
    Batch<T> sums[streams];
    const Index last = std::max<Index>(a.cols - lanes<T>, 0);
    for (int r = 0; r < streams; ++r) {
        rows[r] = a.row(std::min(first + r, a.rows - 1));
        sums[r] = load(rows[r] + last) * tail;
    }
    for (Index j = 0; j < last; j += lanes<T>) {
        for (int r = 0; r < streams; ++r) sums[r] = xsimd::fma(load(rows[r] + j), load(b + j), sums[r]);
    }
    std::copy_n(sums, streams, out);
}

template <int Rows>
void add_rows(Dense<const double> a, Index first, const double* b, double* c) {
    Batch<double> factors[Rows];
    for (int r = 0; r < Rows; ++r) factors[r] = Batch<double>(b[first + r]);
    for (Index j = 0; j < a.cols; j += lanes<double>) {
        Batch<double> sum = load(c + j);
        for (int r = 0; r < Rows; ++r) sum = xsimd::fma(load(a.row(first + r) + j), factors[r], sum);
        store(c + j, sum);
    }
}

}  // namespace

double inner_product(Span<const double> a, Span<const double> b) {
    constexpr Index width = lanes<double>;
    Batch<double> sums[streams] = {0.0, 0.0, 0.0, 0.0};
    Index i = 0;
    for (; i + streams * width <= a.size(); i += streams * width) {
        for (int s = 0; s < streams; ++s)
            sums[s] = xsimd::fma(load(&a[i + s * width]), load(&b[i + s * width]), sums[s]);
    }
    for (; i + width <= a.size(); i += width) sums[0] = xsimd::fma(load(&a[i]), load(&b[i]), sums[0]);
    double sum = xsimd::reduce_add((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

template <class T>
void multiply_vector(Exactly<Dense<const T>> a, const T* b, T* c) {
    // The last vector of a row overlaps the one before, so as not to read past the row.
    const Index last = std::max<Index>(a.cols - lanes<T>, 0);
    const auto is_new = lane_numbers<T>() >= static_cast<T>(padded<T>(last) - last);
    const Batch<T> tail = xsimd::select(is_new, load(b + last), Batch<T>(0));

    // Summing across the lanes is several times cheaper for a vector's worth of rows at once.
    constexpr Index group = std::max<Index>(streams, lanes<T>);
    Batch<T> sums[group];
    std::fill_n(sums, group, Batch<T>(0));
    for (Index i = 0; i < a.rows; i += group) {
        const Index count = std::min(group, a.rows - i);
        for (Index r = 0; r < count; r += streams) multiply_rows(a, i + r, b, tail, sums + r);
        for (Index r = 0; r < count; r += lanes<T>) {
            const Batch<T> totals = sum_each(sums + r);
            r + lanes<T> <= count ? store(c + i + r, totals) : store_first(c + i + r, count - r, totals);
        }
    }
}

void add_transposed_vector(Dense<const double> a, const double* b, double* c) {
    Index i = 0;
    for (; i + 2 * streams <= a.rows; i += 2 * streams) add_rows<2 * streams>(a, i, b, c);
    for (; i < a.rows; ++i) add_rows<1>(a, i, b, c);
}

template <class T>
void multiply_sparse_vector(const Matrix& a, const T* b, T* c) {
    a.visit_sparse([&](auto form) {
        const auto term = [&](Index k) { return static_cast<T>(form.values[k]) * b[form.columns[k]]; };
        for (Index i = 0; i < form.rows; ++i) {
            const Range entries = form.entries(i);
            T sums[streams] = {};
            Index k = entries.begin;
            for (; k + streams <= entries.end; k += streams) {
                for (int s = 0; s < streams; ++s) sums[s] += term(k + s);
            }
            // The last entry stands in for any past it, times 0, since a loop's end would be mispredicted.
            for (int s = 0; s < streams - 1 && entries.size() > 0; ++s) {
                sums[s] += term(std::min(k + s, entries.end - 1)) * static_cast<T>(k + s < entries.end);
            }
            c[i] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        }
    });
}

void add_transposed_sparse_vector(const Matrix& a, const double* b, double* c) {
    a.visit_sparse([&](auto form) {
        for (Index i = 0; i < form.rows; ++i) {
            const Range entries = form.entries(i);
            const double factor = b[i];
            for (Index k = entries.begin; k < entries.end; ++k) c[form.columns[k]] += factor * form.values[k];
        }
    });
}

template void multiply_vector(Dense<const float>, const float*, float*);
template void multiply_vector(Dense<const double>, const double*, double*);
template void multiply_sparse_vector(const Matrix&, const float*, float*);
template void multiply_sparse_vector(const Matrix&, const double*, double*);

}  // namespace brisk
