// Applying every test of a small tree to every row of a dense block, with rows in vector lanes.
#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "ensemble/pack.hpp"

namespace brisk::ensemble {

// One thread's scratch space. What it returns lasts until its next call.
class Sweeper {
  public:
    // Whether a sweep can take this tree, and is quicker than a walk.
    static bool suits(PackedView tree);

    void take(const Matrix& block);
    // The leaves of the block's rows, in order.
    const NodeId* sweep(PackedView tree);

  private:
    void copy_column(Index column);

    Matrix block_;
    Index padded_rows_ = 0;
    Buffer<double> columns_;  // each is copied when a tree first tests it
    std::vector<bool> is_copied_;
    Buffer<NodeId> leaves_;
};

}  // namespace brisk::ensemble
