// Moving rows down a packed tree one level at a time. No step waits for another or has a branch, so
// the processor overlaps many of them.
#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "ensemble/pack.hpp"

namespace brisk::ensemble {

// The leaf that each row reached, in no particular order.
struct Arrivals {
    Span<const Row> rows;
    const NodeId* leaves;
};

// For each row of a sparse block, a bit for each column, modulo a power of two, in which it has a
// value. Most tests find a zero, and a clear bit spares them the search.
class StoredColumns {
  public:
    void mark(const Matrix& block);
    void clear() { words_.clear(); }
    bool empty() const { return words_.empty(); }

    // True of everything until a block has been marked.
    bool may_hold(Row row, Index column) const {
        const Index bit = row * bits_a_row_ + (column & (bits_a_row_ - 1));
        return empty() || words_[bit >> 6] >> (bit & 63) & 1;
    }

  private:
    std::vector<Word> words_;
    Index bits_a_row_ = 0;
};

// One thread's scratch space. What it returns lasts until its next call.
class Walker {
  public:
    void take(const Matrix& block);
    Arrivals walk(PackedView tree, Span<const Row> rows);

    // The tests that rows walking together have met since the block was taken.
    Index steps() const { return steps_; }

  private:
    Matrix block_;
    Buffer<std::int32_t> lists_;
    StoredColumns stored_;  // marked once the look-ups so far would have paid for that
    Index steps_ = 0;
};

}  // namespace brisk::ensemble
