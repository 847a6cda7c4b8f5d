// Growing decision trees on shared ranks.
//
// Every split is the best of all that its node's columns offer, or of one random cut in each. Gains
// that agree to about ten digits of the node's impurity are ties, which go to the column searched
// first and then to the lowest threshold. What happens at a node depends only on that node, so the
// tree is the same in whatever order, and on however many threads, its nodes are expanded.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "core/context.hpp"
#include "tree/ranks.hpp"
#include "tree/tree.hpp"

namespace brisk::tree {

inline constexpr Index unlimited = std::numeric_limits<Index>::max();

// Gini impurity is the squared error of the classes' indicators, so one criterion serves as both.
// The glue lists their names in this order.
enum class Criterion { squared_error, entropy, poisson, absolute_error };

struct GrowthOptions {
    Criterion criterion = Criterion::squared_error;
    Index max_depth = unlimited;
    Index min_samples_split = 2;  // these two count rows of non-zero weight
    Index min_samples_leaf = 1;
    double min_weight_fraction_leaf = 0;
    double min_impurity_decrease = 0;
    double ccp_alpha = 0;  // unless 0, the cost of a leaf in pruning the grown tree
    // The columns drawn at each node, constant ones included. More are drawn if none of them splits.
    Index max_features = unlimited;
    // Expand the leaf with the greatest gain first, and number the nodes as they are made.
    // Otherwise they are numbered depth first.
    bool best_first = false;
    Index max_leaf_nodes = unlimited;  // implies `best_first`
    // Send a row that lacks the tested value down both branches, in proportion to their weights.
    bool share_missing = false;
    // Try one cut in each column, uniform over its range in the node (Geurts, Ernst and Wehenkel, 2006).
    bool random_cuts = false;
    // Search a node's columns in a random order even if it takes them all, so that ties favour none.
    bool random_ties = false;
    // Unless empty, whether the one target, or the second of two classes' share, must not fall (1) or
    // must not rise (-1) with each column, or is free (0).
    std::vector<std::int32_t> monotonic;
};

// What a tree is to predict, for each row of the ranks: either `labels` or `values`.
struct Targets {
    Span<const std::int32_t> labels;  // `outputs` for each row, each below `classes()`
    Span<const double> values;        // `width` for each row
    Index width = 1;
    Span<const double> weights;  // empty if all are 1; rows of weight 0 are left out
    Index outputs = 1;           // of labels; each has a block of a node's values

    Index classes() const { return width / outputs; }
};

// Grows any number of trees, one at a time, in scratch space that it keeps between them. That is
// a few dozen bytes a row, and a copy of the sorted lists if the ranks have them.
class Grower {
  public:
    // Shares `ranks`, which must outlive it.
    Grower(const Ranks& ranks, const GrowthOptions& options);
    Grower(Grower&&) noexcept;
    ~Grower();

    // Uses every thread of the context, which inside a parallel loop is one. `seed` draws columns and cuts.
    Tree grow(Context& context, const Targets& targets, std::uint64_t seed = 0);

    // The rows, in rising order, of a leaf of the tree grown last. Not under `share_missing`.
    Span<const Row> rows_of(NodeId leaf) const;

  private:
    friend Tree grow_tree(Context&, const Matrix&, Span<const bool>, const Targets&, const GrowthOptions&,
                          std::uint64_t);
    class Schedule;

    std::unique_ptr<Schedule> schedule_;
};

// How `x` is best ranked for trees that together see its rows `passes` times. Unless sums are exact, the
// choice can change which of two splits wins where their gains differ by rounding alone.
RankOptions ranking_for(const Matrix& x, Span<const bool> categorical, const GrowthOptions& options, double passes = 1);

// Grows one tree. It ranks `x` only if that pays, and uses up the sorted lists instead of copying them.
// Progress counts the rows that have reached their leaves.
Tree grow_tree(Context& context, const Matrix& x, Span<const bool> categorical, const Targets& targets,
               const GrowthOptions& options, std::uint64_t seed);

}  // namespace brisk::tree
