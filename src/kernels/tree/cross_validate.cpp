#include "tree/cross_validate.hpp"

#include "core/errors.hpp"
#include "core/parallel.hpp"

namespace brisk::tree {
namespace {

// Replays the expansions that change one row's answer, in their order.
class Replay {
  public:
    Replay(TreeView tree, const Matrix& x) : tree_(tree), x_(x), shares_(tree.width()) {}

    // Adds `weight` to `changes` at each expansion that makes the answer wrong, and takes it off at each that mends it.
    void score(Index row, Index label, double weight, Span<double> changes) {
        bool was_wrong = false;
        const auto record = [&](Index expansions) {
            const bool is_wrong = std::max_element(shares_.begin(), shares_.end()) - shares_.begin() != label;
            changes[expansions] += weight * (is_wrong - std::exchange(was_wrong, is_wrong));
        };
        std::fill(shares_.begin(), shares_.end(), 0);
        enter({0, 1});
        record(0);
        while (!open_.empty()) {
            std::pop_heap(open_.begin(), open_.end(), expands_later());
            const Branch branch = open_.back();
            open_.pop_back();
            const TreeNode& node = tree_.nodes[branch.node];
            add(branch.node, -branch.share);
            tree_.follow(branch, value_at(x_, row, node.feature), [&](Branch child) { enter(child); });
            record(node.right / 2);
        }
    }

  private:
    struct ExpandsLater {
        const TreeNode* nodes;

        bool operator()(Branch a, Branch b) const { return nodes[a.node].left > nodes[b.node].left; }
    };
    ExpandsLater expands_later() const { return {tree_.nodes.data()}; }

    void add(NodeId node, double share) {
        const double* value = tree_.value(node);
        for (std::size_t k = 0; k < shares_.size(); ++k) shares_[k] += share * value[k];
    }

    void enter(Branch branch) {
        add(branch.node, branch.share);
        if (tree_.nodes[branch.node].is_leaf()) return;
        open_.push_back(branch);
        std::push_heap(open_.begin(), open_.end(), expands_later());
    }

    TreeView tree_;
    const Matrix& x_;
    std::vector<double> shares_;  // of the classes, in the row's answer so far
    std::vector<Branch> open_;
};

}  // namespace

ValidatedTree cross_validate(Context& context, const Matrix& x, Span<const bool> categorical, const Targets& targets,
                             const GrowthOptions& options, Span<const std::int32_t> fold_of_row, Index folds) {
    const Index rows = x.rows();
    require(options.best_first && targets.labels.size() == rows && fold_of_row.size() == rows && folds >= 2 &&
                (targets.weights.empty() || targets.weights.size() == rows),
            "Cross-validation needs best-first growth, two folds, and a class, fold and weight for each row.");
    const Ranks ranks = rank_columns(context, x, ranking_for(x, categorical, options));
    const auto weight_of = [&](Index row) { return targets.weights.empty() ? 1 : targets.weights[row]; };

    ValidatedTree result;
    std::vector<std::vector<double>> changes(folds);
    PerWorker<Grower> growers(context, [&] { return Grower(ranks, options); });
    context.progress.total = folds + 1;
    parallel_for(context, folds + 1, [&](Index task, int worker) {
        if (task == 0) {
            result.tree = growers[worker].grow(context, targets);
        } else {
            const Index fold = task - 1;
            Buffer<double> weights(rows);
            for (Index row = 0; row < rows; ++row) weights[row] = fold_of_row[row] == fold ? 0 : weight_of(row);
            const Tree tree = growers[worker].grow(context, {targets.labels, {}, targets.width, weights});
            changes[fold].resize(tree.nodes.size() / 2 + 1);
            Replay replay(tree.view(), x);
            for (Index row = 0; row < rows; ++row) {
                if (fold_of_row[row] != fold) continue;
                context.check_interrupt();
                replay.score(row, targets.labels[row], weight_of(row), changes[fold]);
            }
        }
        ++context.progress.done;
    });

    for (const std::vector<double>& of_fold : changes) {
        result.errors.resize(std::max(result.errors.size(), of_fold.size()));
        for (std::size_t k = 0; k < of_fold.size(); ++k) result.errors[k] += of_fold[k];
    }
    std::partial_sum(result.errors.begin(), result.errors.end(), result.errors.begin());
    return result;
}

}  // namespace brisk::tree
