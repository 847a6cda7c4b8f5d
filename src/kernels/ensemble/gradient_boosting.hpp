// Gradient boosting (Friedman, 2001 and 2002). Each round fits a regression tree to minus the
// gradient of the loss, sets its leaves to the steps that suit the loss, and adds it to the scores.
#pragma once

#include <vector>

#include "core/parallel.hpp"
#include "ensemble/losses.hpp"
#include "ensemble/pack.hpp"
#include "tree/grow.hpp"

namespace brisk::ensemble {

struct BoostingOptions {
    Loss loss;
    double learning_rate = 0.1;
    double subsample = 1;  // the share of the training rows that a round sees
    Index max_bins = 0;
    Index rounds = 1;  // the most that may be run, which decides whether ranking the columns pays
};

struct BoostingData {
    Matrix x;
    Span<const bool> categorical;
    Span<const double> targets;   // or the classes' numbers
    Span<const double> weights;   // empty if all are 1
    Span<const double> held_out;  // the weights of validation rows, whose `weights` are 0; may be empty
    Dense<const double> scores;   // to start from: a column for each tree of a round
};

// Mean losses after a round. One is NaN if it has no rows.
struct RoundLosses {
    double in_bag, out_of_bag, held_out;
    double out_of_bag_before;  // on the same rows; set in the first round only
};

// Holds the ranks and the scores between rounds. It refers to `data.x`, which must outlive it.
class Booster {
  public:
    Booster(Context& context, const BoostingData& data, const tree::GrowthOptions& growth,
            const BoostingOptions& options);

    // The round's number picks its random stream, so a warm start goes on as one fit would have.
    RoundLosses boost(Context& context, std::uint64_t fit_seed, Index round);
    // The trees so far, a round at a time. Their leaves are not yet shrunk by the learning rate.
    Pack trees(Context& context) const { return join_trees(context, trees_); }

  private:
    Predictions predictions();
    const Buffer<double>& round_weights() const { return in_bag_.empty() ? weights_ : in_bag_; }
    void set_huber_delta();
    RoundLosses evaluate_all(Context& context);
    void set_leaf_steps(Context& context, Index output, const tree::Grower& grower, tree::Tree& tree);
    PackedTree add_tree(Context& context, Index output, tree::Grower& grower, std::uint64_t seed);

    BoostingOptions options_;
    tree::Ranks ranks_;
    PerWorker<tree::Grower> growers_;
    Index rows_, stride_, outputs_;
    bool weighted_;
    // All are padded to `stride_`. Those that the options do not call for are empty.
    Buffer<double> targets_, scores_, descents_, weights_, held_out_, in_bag_, out_of_bag_;
    std::vector<Row> unseen_;  // the rows that have no weight in this round
    std::vector<WeightedValue> residuals_;
    std::vector<PackedTree> trees_;
};

}  // namespace brisk::ensemble
