// The trees of an ensemble, in the compact form that Python saves and the predictor reads.
//
// A tree's splits keep their order, and its nodes are renumbered: the root is 0, and the children
// of split s are 2s + 1 and 2s + 2. A prediction then reads 12 bytes a node. Only leaves have
// values, and a leaf of one class has none.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "tree/tree.hpp"

namespace brisk::ensemble {

using tree::NodeId;
using tree::Row;

struct Split {
    // The kinds of test on a number. Any other kind is the place of a subset among the tree's.
    static constexpr std::int32_t missing_goes_right = -1, missing_goes_left = -2;
    // The bit that stands for this code and all higher ones. Such a subset has to be searched.
    static constexpr int high_codes = 63;

    std::uint64_t operand;  // a threshold, or a bit for each code that goes left
    std::int32_t feature;
    std::int32_t kind;

    bool is_subset() const { return kind >= 0; }
    bool has_high_codes() const { return is_subset() & (operand >> high_codes); }
    double threshold() const {
        double value;
        std::memcpy(&value, &operand, sizeof value);
        return value;
    }
};

// What a node has that no prediction needs.
struct Record {
    double impurity;
    double weight;
    std::uint32_t rows_and_flag;  // twice its rows, plus its `missing_learnt`
    NodeId id;                    // in the tree as it was grown
};

constexpr NodeId left_child(NodeId split) { return 2 * split + 1; }

template <template <class> class Array>
struct TreeArrays {
    Array<Split> splits;
    // For each node, the number of its split. A leaf has ~c if all of its weight is in class c, and
    // otherwise ~(width + v), where v is its row of `values`.
    Array<std::int32_t> links;
    Array<Record> records;
    Array<double> values;
    Array<std::int32_t> subsets;
    Index float32_misses = 0;  // as the grower counted them
};

template <class T>
using ReadOnly = Span<const T>;

using PackedTree = TreeArrays<Buffer>;
using PackedView = TreeArrays<ReadOnly>;

inline PackedView view_of(const PackedTree& t) { return {t.splits, t.links, t.records, t.values, t.subsets}; }

// Where a tree begins in the arrays of a pack. Its nodes begin at 2 * splits + its own number.
struct Start {
    std::int64_t splits, values, subsets;
    std::int64_t float32_misses;  // of the trees before it
};

// Any number of trees, end to end. One that comes from Python must have been through `check_pack`.
struct PackView {
    PackedView all;
    Span<const Start> starts;  // and the end of the last tree
    Index width = 1;           // of a leaf's value

    Index size() const { return starts.size() - 1; }
    PackedView operator[](Index tree) const;
};

// NumPy's side of the bridge deals in numbers, so structs cross it as 64-bit words.
using Word = std::uint64_t;

PackView view_pack(Span<const Word> splits, Span<const std::int32_t> links, Span<const Word> records,
                   Span<const double> values, Span<const std::int32_t> subsets, Span<const Word> starts, Index width);

struct Pack {
    Buffer<Word> splits;
    Buffer<std::int32_t> links;
    Buffer<Word> records;
    Buffer<double> values;
    Buffer<std::int32_t> subsets;
    Buffer<Word> starts;
};

// Joins a known number of trees as they arrive, so that they need never be held twice.
class Packer {
  public:
    explicit Packer(Index trees);

    void append(Context& context, Span<const PackedTree> trees);
    Pack finish();

  private:
    Span<Start> starts();

    Pack pack_;  // with room to spare
    Index filled_ = 0;
};

PackedTree pack_tree(tree::TreeView tree, Index float32_misses = 0);
inline PackedTree pack_tree(const tree::Tree& tree) { return pack_tree(tree.view(), tree.float32_misses); }
Pack join_trees(Context& context, Span<const PackedTree> trees);
// Checks, packs and joins trees that come from Python.
Pack pack_trees(Context& context, Span<const tree::TreeView> trees, Index columns);

// The tree as it was grown, but for an inner node's value, which is the weighted mean of its leaves'.
tree::Tree unpack_tree(PackView pack, Index index);

// Rejects a pack in which any index leads astray.
void check_pack(PackView pack, Index columns);

}  // namespace brisk::ensemble
