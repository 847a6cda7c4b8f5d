// For solvers that visit rows at random. In Fortran order, that costs a cache miss for each element.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "linalg/owned_matrix.hpp"

namespace brisk {

// Small beside the memory of any machine.
inline constexpr Index most_bytes_copied = Index{256} << 20;

// The size of `x` if the elements of its rows lie apart, and otherwise 0.
Index scattered_bytes(const Matrix& x);

// A row-major copy of such a matrix, if it takes at most `most_bytes_copied`. Otherwise a view of `x`.
OwnedMatrix row_major_if_small(Context& context, const Matrix& x);

// Replaces `copy` with some rows of a dense `x`, whose numbers rise. It keeps memory that is large enough.
void gather_rows(Context& context, const Matrix& x, Span<const std::int32_t> rows, OwnedMatrix& copy);

}  // namespace brisk
