#include "ensemble/paths.hpp"

#include <limits>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "ensemble/route.hpp"

namespace brisk::ensemble {
namespace {

// The paths of this many rows stay cached while each tree adds its part.
constexpr Index rows_a_tile = 256;
constexpr double nanoseconds_a_path = 30;

// The leaf of each row in each tree, as name(tree, leaf) calls it.
template <class T, class Name>
Buffer<T> tabulate_leaves(Context& context, const Matrix& x, PackView pack, Name name) {
    const Index trees = pack.size();
    Buffer<T> leaves(x.rows() * trees);
    route_all(context, x, pack, {{0, trees}, {}, cache_line}, [&](Index t, Index first_row, Arrivals arrivals) {
        const PackedView tree = pack[t];
        for (Index i = 0; i < arrivals.rows.size(); ++i) {
            leaves[(first_row + arrivals.rows[i]) * trees + t] = name(tree, arrivals.leaves[i]);
        }
    });
    return leaves;
}

struct Ancestor {
    NodeId node;
    std::int32_t length;  // of the path to it, itself included
};

// For each tree, where parent_slot() points: an ancestor of no length, and then one for each split.
Index first_ancestor(PackView pack, Index tree) { return pack.starts[tree].splits + tree; }
constexpr Index parent_slot(NodeId node) { return (node + 1) / 2; }

Buffer<Ancestor> list_ancestors(Context& context, PackView pack) {
    Buffer<Ancestor> all(first_ancestor(pack, pack.size()));
    const double nodes_a_tree = static_cast<double>(pack.all.links.size()) / static_cast<double>(pack.size());
    parallel_for(context, Chunks(pack.size(), grain_for(nodes_a_tree)), [&](Range trees, int) {
        for (Index t = trees.begin; t < trees.end; ++t) {
            const Span<const std::int32_t> links = pack[t].links;
            Ancestor* ancestors = &all[first_ancestor(pack, t)];
            // Leaves write to the first slot, which spares a branch that could not be predicted.
            for (NodeId node = 0; node < links.size(); ++node) ancestors[std::max(links[node] + 1, 0)].node = node;
            ancestors[0].length = 0;
            for (Index slot = 1; slot <= links.size() / 2; ++slot) {
                ancestors[slot].length = ancestors[parent_slot(ancestors[slot].node)].length + 1;
            }
        }
    });
    return all;
}

}  // namespace

Buffer<Index> find_leaves(Context& context, const Matrix& x, PackView pack) {
    return tabulate_leaves<Index>(context, x, pack, [](PackedView tree, NodeId leaf) { return tree.records[leaf].id; });
}

tree::Paths trace_paths(Context& context, const Matrix& x, PackView pack) {
    require(pack.all.links.size() <= std::numeric_limits<NodeId>::max(), "The trees have too many nodes to number.");
    const Index rows = x.rows(), trees = pack.size();
    const Buffer<NodeId> leaves =
        tabulate_leaves<NodeId>(context, x, pack, [](PackedView, NodeId leaf) { return leaf; });
    const Buffer<Ancestor> all = list_ancestors(context, pack);
    const Index grain = grain_for(nanoseconds_a_path * static_cast<double>(trees));
    const Chunks tiles(rows, grain, round_up(ceil_div(rows, rows_a_tile), context.threads()));

    tree::Paths paths{Buffer<std::int64_t>(rows + 1, 0), {}};
    parallel_for(context, tiles, [&](Range tile, int) {
        for (Index t = 0; t < trees; ++t) {
            const Ancestor* ancestors = &all[first_ancestor(pack, t)];
            for (Index row = tile.begin; row < tile.end; ++row) {
                paths.starts[row + 1] += ancestors[parent_slot(leaves[row * trees + t])].length + 1;
            }
        }
    });
    std::partial_sum(paths.starts.begin(), paths.starts.end(), paths.starts.begin());

    paths.nodes = Buffer<NodeId>(paths.starts[rows]);
    parallel_for(context, tiles, [&](Range tile, int) {
        // A row is written from its end: the last tree first, and each from its leaf up.
        std::vector<Index> ends(&paths.starts[tile.begin] + 1, &paths.starts[tile.end] + 1);
        for (Index t = trees - 1; t >= 0; --t) {
            const Record* records = pack[t].records.data();
            const Ancestor* ancestors = &all[first_ancestor(pack, t)];
            const auto first_node = static_cast<NodeId>(records - pack.all.records.data());
            for (Index row = tile.begin; row < tile.end; ++row) {
                Index place = ends[row - tile.begin];
                for (NodeId node = leaves[row * trees + t]; node != 0; node = ancestors[parent_slot(node)].node) {
                    paths.nodes[--place] = first_node + records[node].id;
                }
                paths.nodes[ends[row - tile.begin] = place - 1] = first_node;
            }
        }
    });
    return paths;
}

}  // namespace brisk::ensemble
