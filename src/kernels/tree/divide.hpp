// Carrying out a node's best split: its test in the user's values, and its children's samples.
#pragma once

#include <vector>

#include "tree/lists.hpp"
#include "tree/node.hpp"

namespace brisk::tree {

struct Test {
    Index column = none;
    double threshold = 0;
    bool missing_left = false;
    bool missing_learnt = false;
    std::vector<std::int32_t> subset;  // empty for a threshold
    Index float32_misses = 0;
};

// A thread's scratch space for that.
class Divider {
  public:
    Divider(const Problem& problem, Lists& lists) : problem_(problem), lists_(lists) {}

    // Gives the children their samples and summaries. If the parent has lists, notes each row's move.
    void divide(Context& context, const Node& parent, Test& test, Node& left, Node& right);

  private:
    // The nearest value on one side of a threshold. It has a row unless the column lists its values.
    struct Neighbour {
        Rank rank;
        Index row;
    };

    // These two set the keys, and say whether any row lacks the value.
    bool apply_to_ranks(Context& context, const Node& parent, Test& test, Rank& last_left);
    bool apply_to_values(const Node& parent, Test& test);
    Rank apply_subset(const Node& parent, Test& test);
    Rank apply_threshold(const Node& parent, Test& test, bool has_missing);
    Neighbour locate(const Node& parent, Rank key, Rank shift) const;
    void set_threshold(const Node& parent, Test& test) const;
    Index count_float32_misses(const Node& parent, const Test& test, double low, double high) const;
    void move_rows(Context& context, const Node& parent, Rank last_left, Node& left, Node& right);
    void share_rows(const Node& parent, Rank last_left, Node& left, Node& right);

    const Problem& problem_;
    Lists& lists_;
    // For each of the parent's rows, at first its rank and then a key: it goes left if that is at
    // most `last_left`. Missing values that do not go left have the highest key of all.
    Buffer<Rank> keys_;
    Buffer<double> values_;
    Neighbour below_{}, above_{};
    std::vector<Rank> key_of_rank_;  // all 1 between calls
    Buffer<double> class_weights_;
};

}  // namespace brisk::tree
