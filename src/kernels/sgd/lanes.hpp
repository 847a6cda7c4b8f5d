// Rows must be taken one after another, so the vectors run another way.
//
// The trainer is written on a type V with a lane for each model that it trains. Several models
// share each row, and V is a vector. For one model V is a double, and vectors run along dense rows.
#pragma once

#include <algorithm>
#include <type_traits>

#include "core/simd.hpp"
#include "sgd/rows.hpp"

namespace brisk::sgd {

using Vector = Batch<double>;

template <class V>
inline constexpr Index width = std::is_same_v<V, double> ? 1 : lanes<double>;

template <class V>
V read(const double* source) {
    if constexpr (width<V> == 1) {
        return *source;
    } else {
        return load(source);
    }
}

inline void write(double* target, double value) { *target = value; }
inline void write(double* target, Vector values) { store(target, values); }

inline double lane(double value, Index) { return value; }
inline double lane(Vector values, Index k) { return values.get(k); }

inline bool any_lane(bool flag) { return flag; }
inline bool any_lane(Mask<double> flags) { return xsimd::any(flags); }

// Calls body(column, x) for each entry, where x is a V with the entry in all lanes. Along a dense
// row for one model, x may instead be a vector of the entries from that column on.
template <class V, class Row, class Body>
void for_each_entry(const Row& row, Body body) {
    Index k = 0;
    if constexpr (width<V> == 1 && std::is_same_v<Row, DenseRow>) {
        for (; k + lanes<double> <= row.size; k += lanes<double>) body(k, load(row.values + k));
    }
    for (; k < row.size; ++k) body(row.column(k), V(row.values[k]));
}

// The sum, for each model, of term(column, x) over the entries as `for_each_entry` gives them.
// On a sparse row it must be 0 where x is.
template <class V, class Row, class Term>
XSIMD_INLINE V sum_over_entries(const Row& row, Term term) {
    // Independent sums hide the latency of an addition.
    V a(0), b(0), c(0), d(0);
    Index k = 0;
    if constexpr (width<V> == 1 && std::is_same_v<Row, DenseRow>) {
        constexpr Index step = lanes<double>;
        Vector even(0), odd(0);
        for (; k + 2 * step <= row.size; k += 2 * step) {
            even += term(k, load(row.values + k));
            odd += term(k + step, load(row.values + k + step));
        }
        if (k + step <= row.size) {
            even += term(k, load(row.values + k));
            k += step;
        }
        if (k > 0) d = xsimd::reduce_add(even + odd);
    }
    const auto term_at = [&](Index i) { return term(row.column(i), V(row.values[i])); };
    for (; k + 4 <= row.size; k += 4) {
        a += term_at(k);
        b += term_at(k + 1);
        c += term_at(k + 2);
        d += term_at(k + 3);
    }
    if (std::is_same_v<Row, SparseRow> && row.size > 0) {
        // The end of a loop would be mispredicted, so the last entry stands in for any past it, with x = 0.
        const auto term_or_zero = [&](Index i) {
            const Index at = std::min(i, row.size - 1);
            return term(row.column(at), V(row.values[at] * static_cast<double>(i < row.size)));
        };
        return ((a + term_or_zero(k)) + (b + term_or_zero(k + 1))) + ((c + term_or_zero(k + 2)) + d);
    }
    for (; k < row.size; ++k) a += term_at(k);
    return (a + b) + (c + d);
}

}  // namespace brisk::sgd
