// An exact search that skips most references, for dense rows that lie in few dimensions.
//
// The rows are put in the order of a k-d tree (Bentley, 1975), and grouped `fan` at a time into
// blocks. The bounding boxes of those blocks are grouped likewise, and so on up to one block. So a
// query meets a block's rows, or its boxes, in vector lanes.
#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"
#include "neighbors/search.hpp"
#include "neighbors/termwise.hpp"

namespace brisk::neighbors {

// Where each block lies in the one array that holds a tree. It depends on the shape alone, so a
// loaded tree has no index to follow. Models save the array, which fixes this layout.
//
// A block is lines of `fan` values, one value a member. The first line has each member's least row
// number. Then come a line of lows for each column and, above level 0, a line of highs.
class TreeLayout {
  public:
    static constexpr Index fan = 16;
    static_assert(fan == group_size, "a block's rows are measured as one group");

    TreeLayout(Index rows, Index cols) : cols_(cols), members_{rows}, starts_{0} {
        while (members_.back() > fan) members_.push_back(ceil_div(members_.back(), fan));
        for (Index level = 0; level <= top(); ++level) starts_.push_back(start(level, blocks(level)));
    }

    Index top() const { return static_cast<Index>(members_.size()) - 1; }
    Index size() const { return starts_.back(); }
    Index blocks(Index level) const { return ceil_div(members_[level], fan); }
    Index members(Index level, Index block) const { return std::min(fan, members_[level] - block * fan); }

    Index start(Index level, Index block) const { return starts_[level] + block * (highs(level) + cols_ * fan); }

    // Offsets within a block. A row is a box whose highs are its lows.
    static constexpr Index lows = fan;
    Index highs(Index level) const { return level == 0 ? lows : lows + cols_ * fan; }

  private:
    Index cols_;
    std::vector<Index> members_, starts_;  // for each level
};

// Whether no row in a box is nearer to a query than the box's nearest point is.
inline bool suits_tree(Metric metric) {
    return metric == Metric::euclidean || metric == Metric::manhattan || metric == Metric::chebyshev ||
           metric == Metric::minkowski;
}

// Returns the tree of a dense `x`, or nothing if such a request would be met sooner without it, or if
// the squares of its differences could leave the range of float64.
Buffer<double> plant_tree(Context& context, const Matrix& x, Request request);

// Searches the `rows` references that `tree` was planted on.
Neighbors search_tree(Context& context, Span<const double> tree, Index rows, const Matrix& queries,
                      const Request& request);

// The mean number of blocks that some of the tree's own rows, `x`, open to find their k nearest.
double blocks_opened(Span<const double> tree, const Matrix& x, const Request& request);

}  // namespace brisk::neighbors
