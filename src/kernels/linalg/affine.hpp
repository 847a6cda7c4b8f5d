// The affine map that linear models predict with and projections transform with.
#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"

namespace brisk {

// out = (x - centre) b + offset, computed in T on all threads. An empty `centre` or `offset` is 0.
// `b` is dense, and a sparse row of `x` may repeat a column. Rejects NaN and infinity in `x`.
template <class T>
void affine_map(Context& context, const Matrix& x, Span<const double> centre, const Matrix& b,
                Span<const double> offset, Dense<T> out);

// The same for a sparse x that is held by columns, and so given as its transpose.
template <class T>
void affine_map_of_columns(Context& context, const Matrix& columns, Span<const double> centre, const Matrix& b,
                           Span<const double> offset, Dense<T> out);

}  // namespace brisk
