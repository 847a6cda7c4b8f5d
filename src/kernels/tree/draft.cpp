#include "tree/draft.hpp"

#include "core/parallel.hpp"

namespace brisk::tree {

NodeId Draft::add(const Problem& problem, const Node& node) {
    TreeNode& record = nodes.emplace_back();
    record.impurity = node.impurity;
    record.weight = node.weight();
    record.rows = static_cast<std::int32_t>(node.sample.size);
    offsets.push_back(static_cast<std::uint32_t>(node.offset));

    const std::size_t first = values.size();
    values.resize(first + problem.targets.width);
    write_value(problem, node, &values[first]);
    return static_cast<NodeId>(nodes.size() - 1);
}

void Draft::set_test(NodeId node, const Test& test) {
    TreeNode& record = nodes[node];
    record.feature = static_cast<std::int32_t>(test.column);
    record.threshold = test.threshold;
    record.missing_left = test.missing_left;
    record.missing_learnt = test.missing_learnt;
    float32_misses += test.float32_misses;
    if (test.subset.empty()) return;
    if (subsets.size() + test.subset.size() >= std::numeric_limits<std::int32_t>::max()) throw std::bad_alloc();
    record.subset = static_cast<std::int32_t>(subsets.size());
    subsets.push_back(static_cast<std::int32_t>(test.subset.size()));
    subsets.insert(subsets.end(), test.subset.begin(), test.subset.end());
}

void Draft::clear() {
    nodes.clear();
    values.clear();
    subsets.clear();
    offsets.clear();
    float32_misses = 0;
}

Tree assemble(Context& context, Span<const Piece> pieces, Index width, Buffer<std::uint32_t>& offsets) {
    struct Place {
        Index node = 0, subset = 0;
    };
    std::vector<Place> places(pieces.size());
    Place end;
    for (std::vector<Index> stack{0}; !stack.empty();) {
        const Piece& piece = pieces[stack.back()];
        places[stack.back()] = end;
        stack.pop_back();
        end = {end.node + piece.nodes.size(), end.subset + piece.subsets.size()};
        if (piece.left != none) stack.insert(stack.end(), {piece.right, piece.left});
    }
    if (end.subset > std::numeric_limits<std::int32_t>::max()) throw std::bad_alloc();

    Tree tree{Buffer<TreeNode>(end.node), Buffer<double>(end.node * width), Buffer<std::int32_t>(end.subset)};
    offsets.make_room(end.node);
    const double nodes_a_piece = static_cast<double>(end.node) / static_cast<double>(pieces.size());
    parallel_for(context, Chunks(pieces.size(), grain_for(10 * nodes_a_piece)), [&](Range part, int) {
        for (Index p = part.begin; p < part.end; ++p) {
            const Piece& piece = pieces[p];
            const Draft& draft = *piece.draft;
            const Index first = piece.nodes.begin, count = piece.nodes.size();
            const auto node_shift = static_cast<NodeId>(places[p].node - first);
            for (Index i = first; i < piece.nodes.end; ++i) {
                TreeNode& node = tree.nodes[i + node_shift] = draft.nodes[i];
                if (node.subset != no_subset)
                    node.subset += static_cast<std::int32_t>(places[p].subset - piece.subsets.begin);
                if (piece.left != none) {
                    node.left = static_cast<NodeId>(places[piece.left].node);
                    node.right = static_cast<NodeId>(places[piece.right].node);
                } else if (!node.is_leaf()) {
                    node.left += node_shift;
                    node.right += node_shift;
                }
            }
            std::copy_n(&draft.values[first * width], count * width, &tree.values[places[p].node * width]);
            std::copy_n(&draft.offsets[first], count, &offsets[places[p].node]);
            std::copy_n(draft.subsets.data() + piece.subsets.begin, piece.subsets.size(),
                        tree.subsets.data() + places[p].subset);
        }
    });
    return tree;
}

}  // namespace brisk::tree
