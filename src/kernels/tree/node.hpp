// A node while its tree grows.
//
// All that a criterion needs of some rows is a few sums over them, called channels: the weight of
// each class, or each target's weighted residual; then the weight of them all; then their number.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "core/simd.hpp"
#include "tree/problem.hpp"

namespace brisk::tree {

// The rows of a node, in rising order, and by position what each adds to the channels. A vector
// load may run past the end of any of these arrays.
struct Sample {
    Index size = 0;
    Row* rows = nullptr;
    Label* labels = nullptr;      // the channel of the first output's class
    double* residuals = nullptr;  // the first target less the node's centre
    Index stride = 0;             // from one output or target to the next
    double* weights = nullptr;    // null if all are 1
    double* shares = nullptr;     // how much of each row is here; null if all are whole

    double weight(Index i) const { return weights ? weights[i] : 1; }
};

// The sum of term(i) over the positions of a sample, a vector of them at a time.
template <class Term>
double sum_over(Index size, Term term) {
    const Batch<double> zero(0);
    Batch<double> even = zero, odd = zero;
    Index i = 0;
    for (; i + 2 * lanes<double> <= size; i += 2 * lanes<double>) {
        even += term(i);
        odd += term(i + lanes<double>);
    }
    for (; i < size; i += lanes<double>) {
        even += xsimd::select(lane_numbers<double>() < static_cast<double>(size - i), term(i), zero);
    }
    return xsimd::reduce_add(even + odd);
}

inline Batch<double> weights_at(const Sample& sample, Index i) {
    return sample.weights ? load(sample.weights + i) : Batch<double>(1);
}

// Holds the samples of a node and all its descendants, in two halves. The children of a node take
// its positions in the other half, the left child first.
class SampleStore {
  public:
    void make_room(const Problem& problem, Index capacity);
    Sample sample(Index offset, Index size);

    Index other_half(Index offset) const { return offset < capacity_ ? offset + capacity_ : offset - capacity_; }
    Index position(Index offset) const { return offset < capacity_ ? offset : offset - capacity_; }

  private:
    const Problem* problem_ = nullptr;
    Index capacity_ = 0;
    Buffer<Row> rows_;
    Buffer<Label> labels_;
    Buffer<double> residuals_, weights_, shares_;
};

inline constexpr double no_score = -std::numeric_limits<double>::infinity();

// The best split found so far.
struct Split {
    double score = no_score;
    Index turn = 0;  // of its column among those that the node searches
    Index column = none;
    Rank last_left = 0;  // in a numeric column
    double cut = 0;      // instead, if the problem `splits_by_value`: no higher value goes left
    bool missing_left = false;
    std::vector<Rank> subset;  // the ranks that go left in a categorical one, rising

    bool found() const { return score > no_score; }
    bool loses_to(double other_score, Index other_turn) const {
        return other_score > score || (other_score == score && other_turn < turn);
    }
};

// How a node comes by its table, which has a slot for every level of every packed column.
enum class TableSource { absent, tally, subtraction };

struct Node {
    SampleStore* store = nullptr;
    std::shared_ptr<SampleStore> own_store;  // set below a split that sent some rows both ways
    Index offset = 0;                        // in the store
    Sample sample;
    Index depth = 0;
    std::uint64_t seed = 0;

    std::vector<Index> active;   // the channels of the classes present, or of all the targets
    Index first_classes = 0;     // how many of those are the first output's, which make up the weight
    std::vector<double> totals;  // of the active channels, then weight and rows
    std::vector<double> centre;  // near the targets' means, so that their offset costs no digits
    double squares = 0;          // the weighted sum of the squared residuals
    bool recentred = false;      // whether the centre differs from the parent's
    double impurity = 0;

    // Under absolute error: each target's median, and the sample's positions in order of each.
    std::vector<double> medians;
    std::vector<Entry> by_target;
    // What monotonic constraints leave to the last of the node's values.
    double lowest = 0, highest = 0;

    bool open = false;  // whether it may be split at all
    // The columns to search. The search complements those that can split neither it nor, therefore,
    // its descendants. If columns are drawn at random, `barren` has a bit for each known to be so.
    std::vector<std::int32_t> columns;
    std::vector<std::uint64_t> barren;

    bool has_lists = false;
    TableSource table_source = TableSource::absent;
    Buffer<double> table;
    double tallied_weight = 0;  // of the ancestor whose tally the table descends from
    double tallied_squares = 0;

    Split split;

    Index active_count() const { return static_cast<Index>(active.size()); }
    double weight() const { return totals[active.size()]; }
    double rows() const { return totals[active.size() + 1]; }
    bool has_table() const { return table_source != TableSource::absent; }
};

// Set the channels, centre and impurity of nodes that have their samples.
void summarise_root(const Problem& problem, Node& root);
void summarise_children(const Problem& problem, const Node& parent, Node& left, Node& right, Buffer<double>& scratch);

// Whether some target is positive in just one row. Every split would then leave it a side of zeros.
bool has_lone_count(const Problem& problem, const Node& node);

// Writes what a node predicts to `value`, which holds zeros.
void write_value(const Problem& problem, const Node& node, double* value);
// Hands down the parent's bounds, and keeps the children apart if one must be the higher: the right one
// for a `direction` of 1, and the left for -1.
void bound_children(const Problem& problem, const Node& parent, int direction, Node& left, Node& right);

}  // namespace brisk::tree
