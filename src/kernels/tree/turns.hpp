// The order in which a node's columns are searched. Of equal splits, the one whose turn comes first wins.
#pragma once

#include "core/random.hpp"
#include "tree/node.hpp"

namespace brisk::tree {

// Columns take turns as the node lists them, unless ties are random and the list simply rises. Turns
// then go round from a random column in a random direction, so either of any two is as likely to be
// first. They follow the columns' numbers, because which barren ones are still listed may vary.
//
// Going round slights the middle one of three neighbours. Only a perfect split, which ends the search,
// needs turns to be the order of that search, so other ties are settled by a lot for each column.
class Turns {
  public:
    Turns() = default;
    Turns(const Problem& problem, const Node& node) {
        if (!problem.options.random_ties || problem.draws_columns()) return;
        Random random(node.seed);
        circle_ = problem.ranks->x.cols();
        origin_ = random.below(circle_);
        step_ = 2 * random.below(2) - 1;
        lots_ = random.next();
    }

    // The turn of a column, which is at `order` in the node's list.
    Index of(Index order, Index column, bool is_perfect) const {
        if (circle_ == 0) return order;
        if (!is_perfect) return static_cast<Index>(scramble(lots_ + column) >> 1);
        const Index distance = step_ * (column - origin_);
        return distance < 0 ? distance + circle_ : distance;
    }

    // The place of the first turn in a part of the list, none of which may have been searched.
    Index first(const Node& node, Range part) const {
        if (circle_ == 0) return part.begin;
        const std::int32_t* columns = node.columns.data();
        const Index above = std::lower_bound(columns + part.begin, columns + part.end, origin_ + (step_ < 0)) - columns;
        return wrapped(above - (step_ < 0), part);
    }

    // The place that is `turns` later, which must be no more than the part has.
    Index after(Index order, Index turns, Range part) const { return wrapped(order + turns * step_, part); }

  private:
    static Index wrapped(Index order, Range part) {
        return order < part.begin ? order + part.size() : order >= part.end ? order - part.size() : order;
    }

    Index circle_ = 0;  // the number of columns, if turns go round them
    Index origin_ = 0;
    Index step_ = 1;
    std::uint64_t lots_ = 0;
};

}  // namespace brisk::tree
