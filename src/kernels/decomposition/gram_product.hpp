// A Gram matrix times a vector, without forming the matrix: the step of Lanczos iteration.
//
// A is `x` less `centre`, which may be empty. A dense `x` must be row-major. All sums are in float64.
#pragma once

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"

namespace brisk::decomposition {

// transpose(A) A v, in one pass over `x`.
Buffer<double> column_gram_times(Context& context, const Matrix& x, Span<const double> centre, Span<const double> v);

// A transpose(A) v, in two.
Buffer<double> row_gram_times(Context& context, const Matrix& x, Span<const double> centre, Span<const double> v);

}  // namespace brisk::decomposition
