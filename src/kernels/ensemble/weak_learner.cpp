#include "ensemble/weak_learner.hpp"

#include "core/errors.hpp"
#include "ensemble/ranking.hpp"
#include "ensemble/reach.hpp"
#include "ensemble/sampling.hpp"

namespace brisk::ensemble {

WeakLearner::WeakLearner(Context& context, const Matrix& x, Span<const bool> categorical, const tree::Targets& targets,
                         const tree::GrowthOptions& growth, Index rounds)
    : ranks_(tree::rank_columns(context, x, ranking_for(x, categorical, growth, 0, {}, static_cast<double>(rounds)))),
      grower_(ranks_, growth), targets_(targets) {
    require(targets.labels.size() == x.rows(), "There must be a class for each row of X.");
}

void WeakLearner::fit(Context& context, Span<const double> weights, std::uint64_t seed, Span<bool> wrong) {
    require(weights.size() == ranks_.x.rows() && wrong.size() == weights.size(),
            "There must be a weight for each row.");
    targets_.weights = weights;
    const tree::Tree tree = grower_.grow(context, targets_, Random(seed, trees_.size()).next());
    trees_.push_back(pack_tree(tree));

    Buffer<Index> votes(tree.nodes.size());
    for (Index node = 0; node < votes.size(); ++node) votes[node] = tree.view().likeliest_class(node);
    find_weightless(targets_.weights, unseen_);
    visit_leaves(context, ranks_.x, grower_, view_of(trees_.back()), unseen_,
                 [wrong, vote = votes.data(), labels = targets_.labels](Row row, NodeId leaf) {
                     wrong[row] = vote[leaf] != labels[row];
                 });
}

Pack WeakLearner::trees(Context& context, Index count) const {
    require(count >= 0 && count <= static_cast<Index>(trees_.size()), "There are not ", count, " trees.");
    return join_trees(context, {trees_.data(), count});
}

}  // namespace brisk::ensemble
