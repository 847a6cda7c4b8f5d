// Finding one value of a matrix, dense or sparse.
#pragma once

#include "core/matrix.hpp"

namespace brisk::tree {

inline constexpr Index not_found = -1;

// The place of `wanted` in a rising range of `items`. The bisection has no branch to mispredict.
template <class I>
Index find_sorted(const I* items, Range range, Index wanted) {
    if (range.size() == 0) return not_found;
    Index place = range.begin;
    for (Index count = range.size(); count > 1; count -= count / 2) {
        place = items[place + count / 2] <= wanted ? place + count / 2 : place;
    }
    return items[place] == wanted ? place : not_found;
}

template <class T, class I>
double value_at(const Csr<T, I>& x, Index row, Index column) {
    const Index place = find_sorted(x.columns, x.entries(row), column);
    return place == not_found ? 0 : x.values[place];
}

template <class T>
double value_at(const Dense<T>& x, Index row, Index column) {
    return x(row, column);
}

inline double value_at(const Matrix& x, Index row, Index column) {
    return x.visit([=](const auto& form) { return value_at(form, row, column); });
}

// The same if a row's columns need not rise. At most one matches, so the loop needs no exit, and vectorises.
template <class T, class I>
double value_in_any_order(const Csr<T, I>& x, Index row, Index column) {
    I after = 0;
    for (I k = x.starts[row], end = x.starts[row + 1]; k < end; ++k) {
        after |= x.columns[k] == static_cast<I>(column) ? k + 1 : 0;
    }
    return after == 0 ? 0 : x.values[after - 1];
}

template <class T>
double value_in_any_order(const Dense<T>& x, Index row, Index column) {
    return x(row, column);
}

}  // namespace brisk::tree
