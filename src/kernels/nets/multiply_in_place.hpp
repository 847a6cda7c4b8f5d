// The product of two of the caller's matrices, on one thread, with no copy of either as a whole.
#pragma once

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"

namespace brisk::nets {

// Memory that serves as a padded matrix of one shape after another. It holds zeros, or what was left in it.
template <class T>
class Room {
  public:
    // An odd number of cache lines a row keeps a column from crowding into a few sets of the cache.
    Dense<T> shaped(Index rows, Index cols) {
        constexpr Index line = cache_line / sizeof(T);
        const Index stride = (ceil_div(cols, line) | 1) * line;
        if (values_.size() < rows * stride) values_ = Buffer<T>(rows * stride, 0);
        return {values_.data(), rows, cols, stride, 1};
    }

  private:
    Buffer<T> values_;
};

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
