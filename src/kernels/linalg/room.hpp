// Scratch memory that serves as a padded matrix of one shape after another.
#pragma once

#include "core/buffer.hpp"
#include "core/views.hpp"

namespace brisk {

template <class T>
class Room {
  public:
    // The matrix, padding included, holds zeros or what was left there. It lasts until the next call.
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

}  // namespace brisk
