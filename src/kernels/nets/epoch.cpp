#include "nets/epoch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/random.hpp"
#include "nets/optimizer.hpp"

namespace brisk::nets {
namespace {

// Enough to keep many threads busy, and no more than a batch that training could hold.
constexpr Index rows_to_assess_at_once = 256;

template <class T>
std::vector<Learner<T>> learners_of(Network<T>& network, const EpochOptions& options) {
    std::vector<Learner<T>> learners;
    for (Index k = 0; k < network.layer_count(); ++k) {
        learners.push_back({network.slot(Slot::parameters, k), network.slot(Slot::first_moment, k),
                            options.has_second_moment() ? network.slot(Slot::second_moment, k) : Dense<T>()});
    }
    return learners;
}

}  // namespace

template <class T>
EpochLoss train_epoch(Context& context, Network<T>& network, const Samples& samples, const EpochOptions& options,
                      Dense<T> outputs) {
    const Plan plan = network.plan(samples.x, options.batch_size, context.threads());
    const std::vector<Learner<T>> learners = learners_of(network, options);
    std::vector<double> squares(network.tiles().size());
    Workspace<T> work = network.make_workspace(samples.x, options.batch_size, Purpose::train, plan.threads());
    work.outputs = outputs;
    network.prepare_to_train();

    EpochLoss sums;
    const Index count = samples.rows.size();
    for (Index first = 0; first < count; first += options.batch_size) {
        const Range batch{first, std::min(first + options.batch_size, count)};
        const Index number = options.steps_taken + batch.begin / options.batch_size + 1;
        work.seed = Random(options.seed, number).next();
        sums.data += network.propagate(context, samples, batch, plan, work);
        if (!std::isfinite(sums.data)) break;
        if (batch.begin == 0) sums.first = sums.data / static_cast<double>(batch.size());
        const Step step(options, number, batch.size());
        network.for_each_gradient(context, work, batch.size(), plan, [&](Index t, Dense<const T> gradient) {
            const Tile& tile = network.tiles()[t];
            squares[t] = step.apply(learners[tile.layer], tile, gradient);
            network.tile_changed(tile);
        });
        sums.penalty += options.penalty / 2 * std::accumulate(squares.begin(), squares.end(), 0.0);
    }
    return {sums.data / static_cast<double>(count), sums.penalty / static_cast<double>(count), sums.first};
}

template <class T>
double assess(Context& context, const Network<T>& network, const Samples& samples, Dense<T> outputs) {
    const Index count = samples.rows.size(), batch = std::min(count, rows_to_assess_at_once);
    const Plan plan = network.plan(samples.x, batch, context.threads());
    Workspace<T> work = network.make_workspace(samples.x, batch, Purpose::assess, plan.threads());
    work.outputs = outputs;
    double sum = 0;
    for (Index first = 0; first < count; first += batch) {
        sum += network.propagate(context, samples, {first, std::min(first + batch, count)}, plan, work);
    }
    return sum / static_cast<double>(count);
}

template EpochLoss train_epoch(Context&, Network<float>&, const Samples&, const EpochOptions&, Dense<float>);
template EpochLoss train_epoch(Context&, Network<double>&, const Samples&, const EpochOptions&, Dense<double>);
template double assess(Context&, const Network<float>&, const Samples&, Dense<float>);
template double assess(Context&, const Network<double>&, const Samples&, Dense<double>);

}  // namespace brisk::nets
