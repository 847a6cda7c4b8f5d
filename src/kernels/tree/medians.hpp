// Absolute error, under which a node predicts its weighted median.
//
// No few sums of a side give its error, so every cut of a list is scored by two sweeps. The rows
// begin in a doubly linked list, in order of their targets, and leave it one at a time: from the
// front of the column's list for the right sides, and from its back for the left. Each removal moves
// the median about one link, so a column takes linear time where a search tree would take n log n.
#pragma once

#include "tree/score.hpp"

namespace brisk::tree {

// Sets the `medians`, `by_target` and `impurity` of a node that has its residuals and totals.
void summarise_medians(const Problem& problem, Node& node);

// The first `lefts` entries of a list go left.
struct Cut {
    double score = no_score;
    Index lefts = 0;
};

// A thread's search, of one node at a time. Every list holds all of that node's positions.
class MedianSearch {
  public:
    explicit MedianSearch(const Problem& problem) : problem_(problem) {}

    void begin(Context& context, const Node& node, const Scorer& scorer);
    // The first of the best cuts that lie just before an entry that starts a rank. If none gains
    // anything, the most even.
    Cut best_cut(Span<const Entry> list, int direction);
    // Writes a categorical column's list to `out`, with its levels in order of their medians of a target.
    void order_levels(Span<const Entry> list, Index target, Entry* out);

  private:
    // Places count from 1, between two links of no weight.
    struct Link {
        double residual, weight;
        Row below, above;
    };

    void sweep(Span<const Entry> list, Index target, bool from_front, double* errors, double* medians);

    const Problem& problem_;
    Context* context_ = nullptr;
    const Node* node_ = nullptr;
    const Scorer* scorer_ = nullptr;

    Buffer<Link> links_;    // of each target, with every row present
    Buffer<Row> place_of_;  // each position's, for each target
    Buffer<Link> remaining_;
    Buffer<double> cells_;
};

}  // namespace brisk::tree
