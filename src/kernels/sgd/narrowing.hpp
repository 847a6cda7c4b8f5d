// Leaving out the columns of a sparse matrix that have no entry.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "core/matrix.hpp"

namespace brisk::sgd {

struct Narrowing {
    Buffer<Index> used;            // the columns that have entries, rising
    Buffer<std::int32_t> columns;  // for each entry, the place of its column among those
};

// The `kept` columns count as used too.
Narrowing narrow(const Matrix& x, Span<const Index> kept);

}  // namespace brisk::sgd
