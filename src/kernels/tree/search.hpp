// The split search. Each column of a node becomes a table by the cheapest of these ways:
//
//   - it is part of the node's own table, which was tallied or made by subtraction;
//   - its sorted list is tallied a chunk at a time: all that was handed down, or the part that a
//     survey finds worth sorting;
//   - it has few levels for so many rows, and the rows are tallied by rank;
//   - the node is small, and a row's slot is the number of rows with a lower rank;
//   - it is sparse, and its stored values are tallied with one more slot for all the zeros;
//   - it has two values and there are several outputs, so the commoner is treated as those zeros;
//   - it has no ranks, and the node sorts its values into a list.
//
// Random cuts and absolute error need no table. They are in search_rows.cpp, where the last three ways begin.
#pragma once

#include <vector>

#include "core/context.hpp"
#include "tree/column_sorter.hpp"
#include "tree/lists.hpp"
#include "tree/medians.hpp"
#include "tree/random_cuts.hpp"
#include "tree/subsets.hpp"
#include "tree/survey.hpp"
#include "tree/thresholds.hpp"
#include "tree/turns.hpp"

namespace brisk::tree {

// A thread's search, with its scratch space.
class Searcher {
  public:
    Searcher(const Problem& problem, Lists& lists)
        : problem_(problem), lists_(lists), medians_(problem), cuts_(problem) {}

    // Improves on `best` with a part of the node's columns, and complements those that are barren.
    void search(Context& context, Node& node, Range part, Split& best);

  private:
    enum class Way { own_table, list, by_rank, sparse, flags, small, sorting, unranked, random_cut };

    // Columns that wait to be searched together, by their order in the node.
    struct Waiting {
        Index orders[std::max(columns_at_once, lanes<double>)];
        Index count = 0;

        Index add(Index order) {
            orders[count] = order;
            return ++count;
        }
    };

    const Column& column_at(Index order) const { return problem_.ranks->columns[node_->columns[order]]; }
    int direction_at(Index order) const { return problem_.direction(node_->columns[order]); }
    void mark_barren(Index order) { node_->columns[order] = ~node_->columns[order]; }
    Table scratch_table(Index slots);
    Way way_for(Index order) const;
    bool has_few_levels(const Column& column) const;

    void search_by_rank(Waiting& waiting);
    void search_small(Waiting& waiting);
    void search_by_sorting(Waiting& waiting);
    void search_ranked_list(Index order, Span<const Entry> list, const Survey* survey);
    bool search_ranked_rows(Index order, const Column& column, Span<const RankedRow> sorted);

    void search_sparse(Index order);
    void search_unranked_stored(Index order, Span<const StoredValue> stored);
    void search_stored(Index order, const Column& column, StoredRows stored);
    void search_flags(Index order);
    void search_unranked(Index order);
    void search_at_random(Waiting& waiting, StoredRows stored = {});
    void search_levels_by_medians(Index order, Span<const Entry> list);
    void name_subset(Span<const Entry> list, Index lefts);

    // If the column gives a new best split, these two return the position of the last row that goes left.
    Index search_list(Index order, Span<const Entry> list, bool has_missing, const Survey* survey = nullptr);
    Index search_list_by_medians(Index order, Span<const Entry> list, bool has_missing);

    // These return whether the column gave a new best split, which then names slots and not ranks.
    bool search_table(Index order, Table table, Index slots, bool has_missing);
    bool accept(Index order, const ThresholdScan& scan);
    bool accept(Index order, double score);
    void search_ranks_table(Index order, Table table);
    void name_ranks(const Column& column, const Rank* rank_of_slot);

    const Problem& problem_;
    Lists& lists_;

    Node* node_ = nullptr;
    const Scorer* scorer_ = nullptr;
    Split* best_ = nullptr;
    Turns turns_;
    Index rows_since_poll_ = 0;

    Buffer<double> cells_;
    Buffer<Lanes> sums_;
    Buffer<Rank> ranks_;
    Buffer<RankedRow> ranked_;
    Buffer<StoredValue> stored_;
    Buffer<Entry> list_, reordered_;
    Buffer<double> values_;
    ColumnSorter sorter_;
    Buffer<Row> position_of_row_;  // in a node of a sparse matrix, and otherwise -1
    Survey surveys_[columns_at_once];
    SubsetSearch subsets_;
    MedianSearch medians_;
    RandomCuts cuts_;
};

}  // namespace brisk::tree
