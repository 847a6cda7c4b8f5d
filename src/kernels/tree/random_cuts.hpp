// One random cut in each of a few columns, with a lane for each, or for each row if the column is alone.
//
// A cut is uniform between the least and greatest of the node's values, and missing values take a
// random side. A categorical column's levels first get random values, so its cut is a random subset.
// All of that follows from the node's seed and the column, so it does not matter which others are there.
#pragma once

#include "tree/score.hpp"

namespace brisk::tree {

// The positions at which a sparse column is not zero, and the values of their ranks.
struct StoredRows {
    Span<const RankedRow> rows;
    const double* values = nullptr;
};

class RandomCuts {
  public:
    explicit RandomCuts(const Problem& problem) : problem_(problem) {}

    // Draws the cuts. One sparse column may come as its `stored` rows.
    void draw(const Node& node, Span<const std::int32_t> columns, StoredRows stored);

    bool varies(Index lane) const { return varies_ >> lane & 1; }
    bool any_varies() const { return varies_ != 0; }
    double threshold(Index lane) const { return thresholds_[lane]; }
    bool missing_goes_left(Index lane) const { return missing_left_ >> lane & 1; }

    // Writes the sums of the left sides, in the order of the node's totals.
    void sum_left_sides(Lanes* left);
    // Writes a list of the node's positions, where the right side starts a rank. Returns the size of the left.
    // The column must vary, and be drawn with all its rows.
    Index list_sides(Index lane, Entry* list);

  private:
    Index size() const { return stored_.values ? stored_.rows.size() : node_->sample.size; }
    Index rows_a_tile() const;
    void read(Range part);
    void sum_lone_left_side(Lanes* left) const;
    template <class Visit>
    void for_each_row(Visit visit);

    const Problem& problem_;
    const Node* node_ = nullptr;
    Span<const std::int32_t> columns_;
    StoredRows stored_;

    double thresholds_[lanes<double>] = {};
    std::uint64_t varies_ = 0, missing_left_ = 0;  // a bit for each lane

    Buffer<double> tile_;  // the values of some rows
    Index tile_begin_ = none;
    Buffer<Lanes> channels_;
};

}  // namespace brisk::tree
