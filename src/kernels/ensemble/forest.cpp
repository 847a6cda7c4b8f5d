#include "ensemble/forest.hpp"

#include <limits>
#include <mutex>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "ensemble/predict.hpp"
#include "ensemble/ranking.hpp"
#include "ensemble/sampling.hpp"

namespace brisk::ensemble {
namespace {

// The samples of this many trees are held at once, at a byte a row, to find the rows out of each.
constexpr Index samples_held = 32;
// Sorted lists speed up trees that search every column, but each thread needs a copy: at most 8 MB.
constexpr Index most_listed_values = 1 << 21;
// The default size of a forest, which stands in where the true one must make no difference.
constexpr double usual_passes = 100;

struct Scratch {
    tree::Grower grower;
    Buffer<double> counts;
};

// Takes trees from any thread in any order, and packs each as soon as those before it have come.
class Collector {
  public:
    explicit Collector(Index trees) : packer_(trees), early_(trees) {}

    void put(Context& context, Index number, PackedTree tree) {
        const std::lock_guard lock(mutex_);
        early_[number] = std::move(tree);
        // An append that fails leaves its place empty, so no other thread goes on with the broken pack.
        for (; next_ < early_.size() && !early_[next_].links.empty(); ++next_) {
            const PackedTree due = std::move(early_[next_]);
            packer_.append(context, {&due, 1});
        }
    }

    Pack finish() { return packer_.finish(); }

  private:
    std::mutex mutex_;
    Packer packer_;
    std::vector<PackedTree> early_;
    std::size_t next_ = 0;
};

// Multiplies each row's count by a factor for its class in each output.
void balance_classes(const tree::Targets& targets, Span<double> counts) {
    const Index outputs = targets.outputs, classes = targets.classes();
    std::vector<double> factors(targets.width);  // at first, the classes' counts
    const auto factor_of = [&](Index row, Index k) -> double& {
        return factors[k * classes + targets.labels[row * outputs + k]];
    };
    for (Index k = 0; k < outputs; ++k) {
        for (Index row = 0; row < counts.size(); ++row) factor_of(row, k) += counts[row];
        const Span<double> own(&factors[k * classes], classes);
        const auto present = static_cast<double>(classes - std::count(own.begin(), own.end(), 0.0));
        const double share = std::accumulate(own.begin(), own.end(), 0.0) / present;
        for (double& factor : own) factor = share / std::max(factor, 1.0);
    }
    for (Index k = 0; k < outputs; ++k) {
        for (Index row = 0; row < counts.size(); ++row) counts[row] *= factor_of(row, k);
    }
}

// A few small trees are quicker on unranked columns. But a tree must not depend on how many are grown
// with it, by a warm start or on a cluster, so their number counts only if all their sums are exact.
double count_passes(Index rows, const tree::Targets& targets, const ForestOptions& options, Index trees) {
    const bool weights_are_counts = options.draws > 0 ? !options.balance_samples : targets.weights.empty();
    if (targets.labels.empty() || !weights_are_counts) return usual_passes;
    const Index seen = options.draws > 0 ? std::min(options.draws, rows) : rows;
    return static_cast<double>(trees) * static_cast<double>(seen) / static_cast<double>(rows);
}

}  // namespace

Pack grow_forest(Context& context, const Matrix& x, Span<const bool> categorical, const tree::Targets& targets,
                 tree::GrowthOptions growth, const ForestOptions& options, Span<const std::uint64_t> seeds) {
    require(!options.balance_samples || targets.labels.size() == x.rows() * targets.outputs,
            "Balancing needs a class for each row.");
    growth.random_ties = true;  // or the first columns would win every small node, and gain importance by it
    const double passes = count_passes(x.rows(), targets, options, seeds.size());
    tree::RankOptions ranking = ranking_for(x, categorical, growth, options.max_bins, targets.weights, passes);
    ranking.keep_lists &= x.stored() <= most_listed_values;
    const tree::Ranks ranks = tree::rank_columns(context, x, ranking);
    const Bootstrap bootstrap(x.rows(), targets.weights, options.draws);

    PerWorker<Scratch> scratch(context, [&] { return Scratch{tree::Grower(ranks, growth), Buffer<double>(x.rows())}; });
    const auto grow = [&](std::uint64_t seed, Scratch& mine) {
        tree::Targets sample = targets;
        if (bootstrap.draws() > 0) {
            mine.counts.fill(0);
            bootstrap.draw(context, seed, [counts = mine.counts.data()](Row row) { ++counts[row]; });
            if (options.balance_samples) balance_classes(targets, mine.counts);
            sample.weights = mine.counts;
        }
        return pack_tree(mine.grower.grow(context, sample, seed));
    };

    context.progress.total = seeds.size();
    Collector collector(seeds.size());
    // With few trees, the threads share each one instead.
    const Index tasks = seeds.size() < context.threads() ? 1 : seeds.size();
    parallel_for(context, Chunks(seeds.size(), 1, tasks), [&](Range part, int worker) {
        for (Index t = part.begin; t < part.end; ++t) {
            collector.put(context, t, grow(seeds[t], scratch[worker]));
            ++context.progress.done;
        }
    });
    return collector.finish();
}

Buffer<double> predict_out_of_bag(Context& context, const Matrix& x, PackView pack, Span<const double> weights,
                                  Index draws, Span<const std::uint64_t> seeds) {
    require(seeds.size() == pack.size(), "There must be a seed for each tree.");
    const Index rows = x.rows();
    const Bootstrap bootstrap(rows, weights, draws);
    Buffer<double> means(rows * pack.width, 0), voters(rows, 0);
    Buffer<bool> drawn(std::min(samples_held, pack.size()) * rows);
    for (Index first = 0; first < pack.size(); first += samples_held) {
        const Range trees{first, std::min(first + samples_held, pack.size())};
        parallel_for(context, trees.size(), [&](Index t, int) {
            bool* flags = &drawn[t * rows];
            std::fill_n(flags, rows, false);
            bootstrap.draw(context, seeds[first + t], [flags](Row row) { flags[row] = true; });
        });
        add_predictions(context, x, pack, {trees, {}, false, drawn}, means);
        parallel_for(context, Chunks(rows, grain_for(0.2 * samples_held)), [&](Range part, int) {
            for (Index t = 0; t < trees.size(); ++t) {
                for (Index row = part.begin; row < part.end; ++row) voters[row] += !drawn[t * rows + row];
            }
        });
    }
    for (Index row = 0; row < rows; ++row) {
        const double divisor = voters[row] > 0 ? voters[row] : std::numeric_limits<double>::quiet_NaN();
        for (Index k = 0; k < pack.width; ++k) means[row * pack.width + k] /= divisor;
    }
    return means;
}

}  // namespace brisk::ensemble
