// Which columns a node searches.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "tree/node.hpp"

namespace brisk::tree {

// A thread's scratch space for choosing them.
class ColumnChooser {
  public:
    explicit ColumnChooser(const Problem& problem) : problem_(problem) {}

    // All that could split the parent, in rising order, or else a draw of `max_features`.
    void choose(const Node* parent, Node& node);
    // Goes on with a node's draw, and calls search(part) on each new column, until it has a split.
    template <class Search>
    void draw_until_split(Node& node, Search search) {
        const StoredColumns stored(*this, node, problem_.ranks->x.cols());
        Draw draw(*this, node.seed);
        for (Index k = 0; k < problem_.options.max_features; ++k) draw.next();
        for (Index k = problem_.options.max_features; k < problem_.ranks->x.cols() && !node.split.found(); ++k) {
            const std::int32_t column = draw.next();
            if (stored.lacks(column) || is_barren(node, column)) continue;
            if (is_constant(node, column)) {
                node.columns.push_back(~column);
                continue;
            }
            node.columns.push_back(column);
            const auto count = static_cast<Index>(node.columns.size());
            search(Range{count - 1, count});
        }
    }

  private:
    // A shuffle, one step at a time. It puts the columns back in order, so that a draw depends on its seed alone.
    class Draw {
      public:
        Draw(ColumnChooser& chooser, std::uint64_t seed);
        ~Draw();
        std::int32_t next();

      private:
        std::vector<std::int32_t>& order_;
        Random random_;
        std::int32_t drawn_ = 0;
    };

    // A small node has values in few of a sparse matrix's columns, and its rows are the quick way to
    // find those. They are read only if that costs less than looking at so many `columns` would.
    class StoredColumns {
      public:
        StoredColumns(ColumnChooser& chooser, const Node& node, Index columns);
        ~StoredColumns() { mark(0); }
        bool lacks(Index column) const { return flags_ != nullptr && flags_[column] == 0; }

      private:
        void mark(std::uint8_t flag);

        const Matrix& x_;
        const Sample& sample_;
        std::uint8_t* flags_ = nullptr;
    };

    // Says so only of dense, unranked columns, where it costs far less than a search. Ranks are quicker to search.
    bool is_constant(const Node& node, Index column) const;
    static bool is_barren(const Node& node, std::uint32_t column) {
        return node.barren[column / 64] >> column % 64 & 1;
    }

    const Problem& problem_;
    std::vector<std::int32_t> order_;
    std::vector<std::uint8_t> is_stored_;  // all 0 between calls
};

}  // namespace brisk::tree
