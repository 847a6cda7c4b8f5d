// A tree laid out for sending many rows down it. ensemble/route.hpp says why ensembles go their own way.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"
#include "tree/tree.hpp"

namespace brisk::tree {

// It has 16 bytes a node, with siblings side by side. Making one takes a pass over the tree, which
// it checks. It refers to the tree's subsets.
class Router {
  public:
    Router(TreeView tree, const Matrix& x);

    // Writes the leaf of each of some rows of that matrix. `tile` is the thread's scratch, at first empty.
    void route(const Matrix& rows, NodeId* leaves, Buffer<double>& tile) const;

  private:
    // A leaf sends everything left, to itself.
    struct Step {
        union {
            double threshold;
            std::uint64_t codes;  // a bit for each that goes left, or where a subset with higher ones begins
        };
        std::uint32_t column : 30, kind : 2;
        std::uint32_t left;  // the right child follows it
    };
    enum Kind : std::uint32_t { missing_left, missing_right, low_codes, any_codes };

    void renumber_columns(Index columns);
    template <bool has_subsets, class T>
    void route_rows(Dense<const T> x, NodeId* leaves) const;
    template <class T>
    void route_dense(Dense<const T> x, NodeId* leaves) const;

    Buffer<Step> steps_;
    Buffer<NodeId> node_of_step_;
    Span<const std::int32_t> subsets_;
    bool has_subsets_ = false;

    // Sparse rows are written out, a few at a time, in the tested columns alone. Column 0 takes the others.
    Buffer<std::uint32_t> tile_column_;
    Index tile_width_ = 1;
};

}  // namespace brisk::tree
