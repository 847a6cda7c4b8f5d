// Sending a sparse block down a tree by visiting only the values that it stores.
//
// A row that stores nothing more follows zeros to a leaf, its presumed leaf. Only a stored value can
// turn it off that path. The nodes with one presumed leaf form a chain, so a row is at a split exactly
// if the two have the same presumed leaf when the splits are taken parents first. A tree thus costs
// the stored values of the columns that it tests, however deep it is.
#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "ensemble/pack.hpp"

namespace brisk::ensemble {

// One thread's scratch space. What it returns lasts until its next call.
class Sifter {
  public:
    // `splits` are those of all the trees that it will be given.
    explicit Sifter(Span<const Split> splits) : splits_(splits) {}

    // Lists a block's values by column, unless it and all the sifting would take over `budget` nanoseconds.
    bool take(const Matrix& block, double budget);
    // The leaves of the block's rows, in order.
    const NodeId* sift(PackedView tree);

  private:
    struct Entry {
        double value;
        Row row;
        std::int32_t slot;
    };

    void number_columns(Index columns);
    Span<const Entry> collect(const Matrix& block);

    Span<const Split> splits_;
    // Each tested column has a slot from 1 on. Slot 0 stands for all the others.
    Buffer<std::int32_t> slot_of_column_;
    std::vector<Index> tests_of_slot_;

    Buffer<Entry> by_row_, by_slot_;
    std::vector<Index> ends_;  // of each slot's entries in `by_slot_`
    Buffer<NodeId> presumed_;  // for each node
    std::vector<NodeId> leaves_;
};

}  // namespace brisk::ensemble
