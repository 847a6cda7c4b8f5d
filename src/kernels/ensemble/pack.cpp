#include "ensemble/pack.hpp"

#include <limits>
#include <vector>

#include "core/errors.hpp"
#include "core/parallel.hpp"

namespace brisk::ensemble {
namespace {

using tree::TreeNode;

template <class T>
constexpr Index words_in = sizeof(T) / sizeof(Word);

template <class T, class W>
Span<T> as_structs(Span<W> words) {
    return {reinterpret_cast<T*>(words.data()), words.size() / words_in<T>};
}

// The class that has all of a leaf's weight, or `width` if none has.
Index sole_class(const double* value, Index width) {
    if (width == 1) return width;
    Index zeros = 0, found = width;
    for (Index k = 0; k < width; ++k) {
        zeros += value[k] == 0;
        found = value[k] == 1 ? k : found;
    }
    return zeros == width - 1 ? found : width;
}

Split make_split(tree::TreeView tree, const TreeNode& node) {
    Split split{0, node.feature, node.subset};
    if (node.subset == tree::no_subset) {
        std::memcpy(&split.operand, &node.threshold, sizeof node.threshold);
        split.kind = node.missing_left ? Split::missing_goes_left : Split::missing_goes_right;
        return split;
    }
    const std::int32_t* subset = &tree.subsets[node.subset];
    for (const std::int32_t code : Span(subset + 1, subset[0])) {
        split.operand |= Word{1} << std::min<std::uint32_t>(code, Split::high_codes);
    }
    return split;
}

// Makes room for `needed` elements and keeps the first `used`. Spare pages cost nothing until they
// are written, so the room is for all the trees to come, even if they are a good deal larger.
template <class T>
void extend(Buffer<T>& array, Index used, Index needed, double share_done) {
    if (needed <= array.size()) return;
    constexpr double margin = 1.5;
    Buffer<T> larger(needed + static_cast<Index>(margin * static_cast<double>(needed) * (1 / share_done - 1)));
    std::copy_n(array.data(), used, larger.data());
    array = std::move(larger);
}

void check_tree(PackedView tree, Index width, Index columns, Index index) {
    const auto expect = [index](bool holds, const char* part) {
        require(holds, "The ensemble is corrupt: tree ", index, " has a bad ", part, ".");
    };
    for (const Split& split : tree.splits) {
        expect(split.feature >= 0 && split.feature < columns, "column");
        if (!split.is_subset()) continue;
        const Index room = tree.subsets.size() - split.kind;
        expect(room > 0 && tree.subsets[split.kind] >= 0 && tree.subsets[split.kind] < room, "subset");
    }
    std::vector<bool> split_seen(tree.splits.size()), id_seen(tree.links.size());
    const auto first_sight = [](std::vector<bool>& seen, Index i) {
        if (i < 0 || i >= static_cast<Index>(seen.size()) || seen[i]) return false;
        return static_cast<bool>(seen[i] = true);
    };
    for (Index node = 0; node < tree.links.size(); ++node) {
        const std::int32_t link = tree.links[node];
        if (link >= 0) expect(first_sight(split_seen, link) && left_child(link) > node, "link");
        if (link < 0) expect(~link < width + tree.values.size() / width && (width > 1 || ~link > 0), "leaf");
        expect(first_sight(id_seen, tree.records[node].id), "node number");
    }
    expect(std::find(split_seen.begin(), split_seen.end(), false) == split_seen.end(), "link");
}

}  // namespace

PackedView PackView::operator[](Index tree) const {
    const Start begin = starts[tree], end = starts[tree + 1];
    const Range nodes{2 * begin.splits + tree, 2 * end.splits + tree + 1};
    return {all.splits.slice({begin.splits, end.splits}), all.links.slice(nodes), all.records.slice(nodes),
            all.values.slice({begin.values, end.values}), all.subsets.slice({begin.subsets, end.subsets})};
}

PackView view_pack(Span<const Word> splits, Span<const std::int32_t> links, Span<const Word> records,
                   Span<const double> values, Span<const std::int32_t> subsets, Span<const Word> starts, Index width) {
    return {{as_structs<const Split>(splits), links, as_structs<const Record>(records), values, subsets},
            as_structs<const Start>(starts),
            width};
}

PackedTree pack_tree(tree::TreeView tree, Index float32_misses) {
    const Index count = tree.nodes.size(), width = tree.width();
    PackedTree packed{Buffer<Split>(count / 2),
                      Buffer<std::int32_t>(count),
                      Buffer<Record>(count),
                      Buffer<double>(),
                      Buffer<std::int32_t>(tree.subsets.size()),
                      float32_misses};
    std::copy(tree.subsets.begin(), tree.subsets.end(), packed.subsets.data());

    Buffer<NodeId> place(count), mixed_leaves(count);
    place[0] = 0;
    NodeId splits = 0, mixed = 0;
    for (NodeId id = 0; id < count; ++id) {
        const TreeNode& node = tree.nodes[id];
        const auto rows_and_flag = static_cast<std::uint32_t>(node.rows) << 1 | (node.missing_learnt != 0);
        packed.records[place[id]] = {node.impurity, node.weight, rows_and_flag, id};
        if (node.is_leaf()) {
            const Index code = sole_class(tree.value(id), width);
            packed.links[place[id]] = ~static_cast<std::int32_t>(code < width ? code : width + mixed);
            mixed_leaves[mixed] = id;
            mixed += code == width;
        } else {
            place[node.left] = left_child(splits);
            place[node.right] = left_child(splits) + 1;
            packed.splits[splits] = make_split(tree, node);
            packed.links[place[id]] = splits++;
        }
    }
    packed.values = Buffer<double>(mixed * width);
    for (Index v = 0; v < mixed; ++v) std::copy_n(tree.value(mixed_leaves[v]), width, &packed.values[v * width]);
    return packed;
}

Packer::Packer(Index trees) { pack_.starts = Buffer<Word>((trees + 1) * words_in<Start>, 0); }

Span<Start> Packer::starts() { return as_structs<Start>(Span<Word>(pack_.starts)); }

void Packer::append(Context& context, Span<const PackedTree> trees) {
    const Span<Start> at = starts();
    const Index first = filled_;
    for (const PackedTree& tree : trees) {
        const Start begin = at[filled_];
        at[++filled_] = {begin.splits + tree.splits.size(), begin.values + tree.values.size(),
                         begin.subsets + tree.subsets.size(), begin.float32_misses + tree.float32_misses};
    }
    const Start used = at[first], needed = at[filled_];
    const Index used_nodes = 2 * used.splits + first, needed_nodes = 2 * needed.splits + filled_;
    const double done = static_cast<double>(filled_) / static_cast<double>(at.size() - 1);
    extend(pack_.splits, used.splits * words_in<Split>, needed.splits * words_in<Split>, done);
    extend(pack_.links, used_nodes, needed_nodes, done);
    extend(pack_.records, used_nodes * words_in<Record>, needed_nodes * words_in<Record>, done);
    extend(pack_.values, used.values, needed.values, done);
    extend(pack_.subsets, used.subsets, needed.subsets, done);

    const auto copy = [](const auto& part, void* target) {
        if (!part.empty()) std::memcpy(target, part.data(), part.size() * sizeof part[0]);
    };
    const double nodes_a_tree = static_cast<double>(needed_nodes) / static_cast<double>(std::max<Index>(filled_, 1));
    parallel_for(context, Chunks(trees.size(), grain_for(5 * nodes_a_tree)), [&](Range part, int) {
        for (Index t = part.begin; t < part.end; ++t) {
            const Start begin = at[first + t];
            const Index node = 2 * begin.splits + first + t;
            copy(trees[t].splits, pack_.splits.data() + begin.splits * words_in<Split>);
            copy(trees[t].links, pack_.links.data() + node);
            copy(trees[t].records, pack_.records.data() + node * words_in<Record>);
            copy(trees[t].values, pack_.values.data() + begin.values);
            copy(trees[t].subsets, pack_.subsets.data() + begin.subsets);
        }
    });
}

Pack Packer::finish() {
    const Start end = starts()[filled_];
    const Index nodes = 2 * end.splits + filled_;
    pack_.splits.truncate(end.splits * words_in<Split>);
    pack_.links.truncate(nodes);
    pack_.records.truncate(nodes * words_in<Record>);
    pack_.values.truncate(end.values);
    pack_.subsets.truncate(end.subsets);
    return std::move(pack_);
}

Pack join_trees(Context& context, Span<const PackedTree> trees) {
    Packer packer(trees.size());
    packer.append(context, trees);
    return packer.finish();
}

Pack pack_trees(Context& context, Span<const tree::TreeView> trees, Index columns) {
    std::vector<PackedTree> packed(trees.size());
    parallel_for(context, trees.size(), [&](Index t, int) {
        tree::check_tree(trees[t], columns);
        packed[t] = pack_tree(trees[t]);
    });
    return join_trees(context, packed);
}

tree::Tree unpack_tree(PackView pack, Index index) {
    require(index >= 0 && index < pack.size(), "There is no tree ", index, ".");
    const PackedView packed = pack[index];
    const Index count = packed.links.size(), width = pack.width;
    tree::Tree tree;
    tree.nodes = Buffer<TreeNode>(count, TreeNode{});
    tree.values = Buffer<double>(count * width, 0);
    tree.subsets = Buffer<std::int32_t>(packed.subsets.size());
    std::copy(packed.subsets.begin(), packed.subsets.end(), tree.subsets.data());

    Buffer<double> sums(count * width);  // of the leaves' values times their weights; these are often exact
    for (Index place = count - 1; place >= 0; --place) {  // children first
        const Record& record = packed.records[place];
        const std::int32_t link = packed.links[place];
        TreeNode& node = tree.nodes[record.id];
        double *value = &tree.values[record.id * width], *sum = &sums[place * width];
        node.impurity = record.impurity;
        node.weight = record.weight;
        node.rows = static_cast<std::int32_t>(record.rows_and_flag >> 1);
        node.missing_learnt = record.rows_and_flag & 1;
        if (link < 0) {
            if (~link < width) value[~link] = 1;
            if (~link >= width) std::copy_n(&packed.values[(~link - width) * width], width, value);
            for (Index k = 0; k < width; ++k) sum[k] = record.weight * value[k];
            continue;
        }
        const Split& split = packed.splits[link];
        const Record &left = packed.records[left_child(link)], &right = packed.records[left_child(link) + 1];
        node.left = left.id;
        node.right = right.id;
        node.feature = split.feature;
        node.threshold = split.is_subset() ? std::numeric_limits<double>::quiet_NaN() : split.threshold();
        node.subset = split.is_subset() ? split.kind : tree::no_subset;
        node.missing_left = split.kind == Split::missing_goes_left;
        for (Index k = 0; k < width; ++k) {
            sum[k] = sums[left_child(link) * width + k] + sums[(left_child(link) + 1) * width + k];
            value[k] = sum[k] / record.weight;
        }
    }
    return tree;
}

void check_pack(PackView pack, Index columns) {
    const auto expect = [](bool holds) { require(holds, "The ensemble is corrupt: its arrays do not fit together."); };
    expect(pack.size() > 0 && pack.width > 0);
    Start last{};
    for (const Start& start : pack.starts) {
        expect(start.splits >= last.splits && start.values >= last.values && start.subsets >= last.subsets);
        last = start;
    }
    const PackedView& all = pack.all;
    expect(last.splits == all.splits.size() && last.values == all.values.size() && last.subsets == all.subsets.size());
    expect(all.links.size() == 2 * last.splits + pack.size() && all.records.size() == all.links.size());
    for (Index t = 0; t < pack.size(); ++t) check_tree(pack[t], pack.width, columns, t);
}

}  // namespace brisk::ensemble
