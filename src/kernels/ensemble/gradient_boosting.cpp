#include "ensemble/gradient_boosting.hpp"

#include <array>
#include <cmath>

#include "core/errors.hpp"
#include "core/simd.hpp"
#include "ensemble/ranking.hpp"
#include "ensemble/reach.hpp"
#include "ensemble/sampling.hpp"

namespace brisk::ensemble {
namespace {

// The losses of this many rows stay in L1 until they have been added up.
constexpr Index rows_a_tile = 512;

Buffer<double> padded_copy(Span<const double> values) {
    Buffer<double> copy(padded<double>(values.size()), 0);
    std::copy(values.begin(), values.end(), copy.data());
    return copy;
}

struct WeightedMean {
    double sum = 0, weight = 0;

    // Adds whole vectors. A row of no weight counts for nothing, even if its value is infinite.
    void add(const double* values, const double* weights, Index count) {
        Batch<double> sums(0), totals(0);
        for (Index i = 0; i < count; i += lanes<double>) {
            const Batch<double> w = load(weights + i);
            sums += select(w > 0, w * load(values + i), w);
            totals += w;
        }
        sum += reduce_add(sums);
        weight += reduce_add(totals);
    }

    double value() const { return sum / weight; }
};

// The rows in the bag, out of it, and held out.
struct ThreeMeans : std::array<WeightedMean, 3> {
    ThreeMeans operator+(ThreeMeans other) const {
        for (std::size_t set = 0; set < size(); ++set) {
            other[set].sum += (*this)[set].sum;
            other[set].weight += (*this)[set].weight;
        }
        return other;
    }
};

}  // namespace

Booster::Booster(Context& context, const BoostingData& data, const tree::GrowthOptions& growth,
                 const BoostingOptions& options)
    : options_(options), ranks_(tree::rank_columns(
                             context, data.x,
                             ranking_for(data.x, data.categorical, growth, options.max_bins, data.weights,
                                         static_cast<double>(options.rounds) * static_cast<double>(data.scores.cols)))),
      growers_(context, [this, growth] { return tree::Grower(ranks_, growth); }), rows_(data.x.rows()),
      stride_(padded<double>(rows_)), outputs_(data.scores.cols),
      weighted_(!data.weights.empty() || options.subsample < 1), targets_(padded_copy(data.targets)),
      scores_(outputs_ * stride_, 0), descents_(outputs_ * stride_),
      weights_(padded_copy(data.weights.empty() ? Span<const double>(Buffer<double>(rows_, 1)) : data.weights)),
      held_out_(padded_copy(data.held_out)) {
    require(data.targets.size() == rows_ && data.scores.rows == rows_ &&
                (data.held_out.empty() || data.held_out.size() == rows_),
            "There must be a target and an initial prediction for each row of X.");
    require((outputs_ > 1) == (options.loss.kind == LossKind::multinomial) && outputs_ > 0,
            "The initial predictions have the wrong number of columns.");
    for (Index k = 0; k < outputs_; ++k) {
        for (Index row = 0; row < rows_; ++row) scores_[k * stride_ + row] = data.scores(row, k);
    }
    if (options.subsample < 1) {
        in_bag_ = Buffer<double>(stride_, 0);
        out_of_bag_ = Buffer<double>(stride_, 0);
    }
    find_weightless(data.weights, unseen_);
}

RoundLosses Booster::boost(Context& context, std::uint64_t fit_seed, Index round) {
    const std::uint64_t seed = Random(fit_seed, round).next();
    if (!in_bag_.empty()) {
        subsample({weights_.data(), rows_}, options_.subsample, seed, in_bag_.data(), out_of_bag_.data());
        find_weightless({in_bag_.data(), rows_}, unseen_);
    }
    // The last round left the descents, unless the loss itself has changed since.
    const bool huber = options_.loss.kind == LossKind::huber;
    if (huber) set_huber_delta();
    const double before = huber || trees_.empty() ? evaluate_all(context).out_of_bag : std::nan("");

    const Index first = static_cast<Index>(trees_.size());
    trees_.resize(first + outputs_);
    // With classes enough, each thread grows whole trees. Otherwise the threads share each tree.
    const Index tasks = outputs_ >= 2 * context.threads() ? outputs_ : 1;
    parallel_for(context, Chunks(outputs_, 1, tasks), [&](Range part, int worker) {
        for (Index k = part.begin; k < part.end; ++k) {
            trees_[first + k] = add_tree(context, k, growers_[worker], Random(seed, k + 1).next());
        }
    });

    RoundLosses losses = evaluate_all(context);
    losses.out_of_bag_before = before;
    return losses;
}

Predictions Booster::predictions() { return {targets_.data(), scores_.data(), descents_.data(), outputs_, stride_}; }

void Booster::set_huber_delta() {
    residuals_.resize(rows_);
    Index count = 0;
    for (Index row = 0; row < rows_; count += weights_[row++] > 0) {
        residuals_[count] = {std::abs(targets_[row] - scores_[row]), weights_[row]};
    }
    const Span<WeightedValue> sizes(residuals_.data(), count);
    double& delta = options_.loss.delta = weighted_quantile(sizes, options_.loss.alpha);
    if (delta > 0) return;
    // Most rows fit exactly. At 0 the loss would be flat, and the others would never be learnt.
    for (const WeightedValue& size : sizes) {
        if (size.value > 0 && (delta == 0 || size.value < delta)) delta = size.value;
    }
}

RoundLosses Booster::evaluate_all(Context& context) {
    const std::array<Span<const double>, 3> weights{round_weights(), out_of_bag_, held_out_};
    const Chunks chunks(stride_, grain_for(static_cast<double>(outputs_)), Chunks::default_most, lanes<double>);
    const ThreeMeans means = parallel_sum(context, chunks, [&](Range part, int) {
        ThreeMeans sums{};
        double losses[rows_a_tile];
        for (Index begin = part.begin; begin < part.end; begin += rows_a_tile) {
            const Range tile{begin, std::min(begin + rows_a_tile, part.end)};
            evaluate(options_.loss, predictions(), tile, losses);
            for (std::size_t set = 0; set < weights.size(); ++set) {
                if (!weights[set].empty()) sums[set].add(losses, &weights[set][begin], tile.size());
            }
        }
        return sums;
    });
    // Whatever the next round may see must have a finite gradient.
    require(std::isfinite(means[0].sum + means[1].sum), "The training loss is not finite",
            trees_.empty() ? ": y, sample_weight or the initial predictions are too large."
                           : ": boosting has diverged. Lower learning_rate.");
    return {means[0].value(), means[1].value(), means[2].value(), std::nan("")};
}

void Booster::set_leaf_steps(Context& context, Index output, const tree::Grower& grower, tree::Tree& tree) {
    const Index nodes = tree.nodes.size();
    const Chunks chunks(nodes, grain_for(static_cast<double>(rows_) / static_cast<double>(nodes)));
    parallel_for(context, chunks, [&](Range part, int) {
        std::vector<WeightedValue> scratch;
        for (auto node = static_cast<NodeId>(part.begin); node < part.end; ++node) {
            if (!tree.nodes[node].is_leaf()) continue;
            tree.values[node] = leaf_step(options_.loss, predictions(), output, grower.rows_of(node),
                                          round_weights().data(), tree.values[node], scratch);
        }
    });
}

PackedTree Booster::add_tree(Context& context, Index output, tree::Grower& grower, std::uint64_t seed) {
    tree::Targets targets;
    targets.values = {&descents_[output * stride_], rows_};
    if (weighted_) targets.weights = {round_weights().data(), rows_};
    tree::Tree tree = grower.grow(context, targets, seed);
    if (options_.loss.kind != LossKind::squared_error) set_leaf_steps(context, output, grower, tree);

    PackedTree packed = pack_tree(tree);
    double* scores = &scores_[output * stride_];
    visit_leaves(context, ranks_.x, grower, view_of(packed), unseen_,
                 [scores, steps = tree.values.data(), rate = options_.learning_rate](Row row, NodeId leaf) {
                     scores[row] += rate * steps[leaf];
                 });
    return packed;
}

}  // namespace brisk::ensemble
