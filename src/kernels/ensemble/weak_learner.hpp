// A classification tree as the weak learner of AnyBoost and AdaBoost: ranked once, and grown anew
// for each round's weights.
#pragma once

#include <vector>

#include "ensemble/pack.hpp"
#include "tree/grow.hpp"

namespace brisk::ensemble {

// It refers to `x` and to the labels of `targets`, which must outlive it.
class WeakLearner {
  public:
    // The most `rounds` that may be run decide whether ranking the columns pays.
    WeakLearner(Context& context, const Matrix& x, Span<const bool> categorical, const tree::Targets& targets,
                const tree::GrowthOptions& growth, Index rounds);

    // Grows one more tree, and flags the rows whose class it gets wrong. Each tree has its own stream of `seed`.
    void fit(Context& context, Span<const double> weights, std::uint64_t seed, Span<bool> wrong);
    // The first `count` of the trees grown.
    Pack trees(Context& context, Index count) const;

  private:
    tree::Ranks ranks_;
    tree::Grower grower_;
    tree::Targets targets_;
    std::vector<Row> unseen_;
    std::vector<PackedTree> trees_;
};

}  // namespace brisk::ensemble
