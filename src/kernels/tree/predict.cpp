#include "tree/predict.hpp"

#include <optional>

#include "core/parallel.hpp"
#include "tree/lookup.hpp"
#include "tree/router.hpp"

namespace brisk::tree {
namespace {

// Walking the nodes as they are costs a row about as much more as laying out this many does.
constexpr Index nodes_a_row_repays = 16;
constexpr double nanoseconds_a_row = 30;

template <class Form>
NodeId walk(TreeView tree, const Form& x, Index row) {
    for (NodeId id = 0;;) {
        check_node(tree, id, x.cols);
        const TreeNode& node = tree.nodes[id];
        if (node.is_leaf()) return id;
        id = tree.goes_left(node, value_in_any_order(x, row, node.feature)) ? node.left : node.right;
    }
}

std::vector<Index> tested_columns(TreeView tree, Index columns) {
    std::vector<Index> tested;
    Buffer<bool> is_tested(columns, false);
    for (const TreeNode& node : tree.nodes) {
        if (!node.is_leaf() && !std::exchange(is_tested[node.feature], true)) tested.push_back(node.feature);
    }
    return tested;
}

// Whether a row may lack a value that the tree tests.
template <class T>
bool has_missing(const Dense<T>& x, Index row, Span<const Index> tested) {
    return std::any_of(tested.begin(), tested.end(), [&](Index j) { return std::isnan(x(row, j)); });
}

template <class T, class I>
bool has_missing(const Csr<T, I>& x, Index row, Span<const Index>) {
    Index count = 0;
    for (Index k = x.starts[row]; k < x.starts[row + 1]; ++k) count += std::isnan(x.values[k]);
    return count != 0;
}

void blend_leaves(TreeView tree, const Matrix& x, Index row, std::vector<Branch>& stack, double* out) {
    const Index width = tree.width();
    std::fill_n(out, width, 0);
    for (stack.assign(1, {0, 1}); !stack.empty();) {
        const Branch branch = stack.back();
        stack.pop_back();
        const TreeNode& node = tree.nodes[branch.node];
        if (node.is_leaf()) {
            for (Index k = 0; k < width; ++k) out[k] += branch.share * tree.value(branch.node)[k];
        } else {
            const double value = x.visit([&](const auto& form) { return value_in_any_order(form, row, node.feature); });
            tree.follow(branch, value, [&](Branch child) { stack.push_back(child); });
        }
    }
}

}  // namespace

Buffer<NodeId> find_leaves(Context& context, TreeView tree, const Matrix& x) {
    check_sizes(tree);
    require_finite(context, x, "X", Missing::allowed);
    std::optional<Router> router;
    if (x.rows() * nodes_a_row_repays >= tree.nodes.size()) router.emplace(tree, x);
    PerWorker<Buffer<double>> tiles(context);
    Buffer<NodeId> leaves(x.rows());
    parallel_for(context, Chunks(x.rows(), grain_for(nanoseconds_a_row)), [&](Range rows, int worker) {
        if (router) return router->route(x.row_slice(rows), &leaves[rows.begin], tiles[worker]);
        x.visit([&](const auto& form) {
            for (Index row = rows.begin; row < rows.end; ++row) leaves[row] = walk(tree, form, row);
        });
    });
    return leaves;
}

Buffer<double> predict_values(Context& context, TreeView tree, const Matrix& x, bool share_missing) {
    const Buffer<NodeId> leaves = find_leaves(context, tree, x);
    const Index width = tree.width();
    Buffer<double> values(x.rows() * width);
    parallel_for(context, Chunks(x.rows(), grain_for(static_cast<double>(width))), [&](Range rows, int) {
        for (Index row = rows.begin; row < rows.end; ++row) {
            const double* value = &tree.values[leaves[row] * width];
            for (Index k = 0; k < width; ++k) values[row * width + k] = value[k];
        }
    });
    if (!share_missing) return values;

    check_tree(tree, x.cols());
    const std::vector<Index> tested = x.is_sparse() ? std::vector<Index>() : tested_columns(tree, x.cols());
    parallel_for(context, Chunks(x.rows(), grain_for(nanoseconds_a_row)), [&](Range rows, int) {
        std::vector<Branch> stack;
        for (Index row = rows.begin; row < rows.end; ++row) {
            if (!x.visit([&](const auto& form) { return has_missing(form, row, tested); })) continue;
            context.check_interrupt();
            blend_leaves(tree, x, row, stack, &values[row * width]);
        }
    });
    return values;
}

Buffer<std::int32_t> find_depths(TreeView tree, Index columns) {
    check_tree(tree, columns);
    Buffer<std::int32_t> depths(tree.nodes.size(), 0);
    for (Index id = 0; id < tree.nodes.size(); ++id) {
        const TreeNode& node = tree.nodes[id];
        if (!node.is_leaf()) depths[node.left] = depths[node.right] = depths[id] + 1;
    }
    return depths;
}

Paths trace_paths(Context& context, TreeView tree, const Matrix& x) {
    const Buffer<std::int32_t> depths = find_depths(tree, x.cols());
    Buffer<NodeId> parents(tree.nodes.size(), no_node);
    for (NodeId id = 0; id < tree.nodes.size(); ++id) {
        const TreeNode& node = tree.nodes[id];
        if (!node.is_leaf()) parents[node.left] = parents[node.right] = id;
    }
    const Buffer<NodeId> leaves = find_leaves(context, tree, x);
    Paths paths{Buffer<std::int64_t>(x.rows() + 1, 0), {}};
    for (Index row = 0; row < x.rows(); ++row) paths.starts[row + 1] = paths.starts[row] + depths[leaves[row]] + 1;
    paths.nodes = Buffer<NodeId>(paths.starts[x.rows()]);
    parallel_for(context, Chunks(x.rows(), grain_for(nanoseconds_a_row)), [&](Range rows, int) {
        for (Index row = rows.begin; row < rows.end; ++row) {
            Index place = paths.starts[row + 1];
            for (NodeId id = leaves[row]; id != no_node; id = parents[id]) paths.nodes[--place] = id;
        }
    });
    return paths;
}

}  // namespace brisk::tree
