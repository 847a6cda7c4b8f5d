// The product of two of the caller's matrices, on one thread, with no copy of either as a whole.
#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "linalg/room.hpp"

namespace brisk::nets {

// For the blocks that cannot be read where they lie. Keep it between calls.
template <class T>
struct SpareBlocks {
    Room<T> inputs, weights;
};

// sums = x weights[:, cols]. The rows of `sums` are padded to whole vectors, and the padding becomes
// anything finite. The bits of a row do not depend on which others are with it.
template <class T>
void multiply_in_place(Context& context, const Matrix& x, const Matrix& weights, Range cols, Dense<T> sums,
                       SpareBlocks<T>& spare);

}  // namespace brisk::nets
