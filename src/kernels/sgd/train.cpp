#include "sgd/train.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/denormals.hpp"
#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "linalg/row_major_copy.hpp"
#include "sgd/group.hpp"

namespace brisk::sgd {
namespace {

// Rates are computed, and interrupts polled, for this many rows at a time.
constexpr Index block_rows = 64;

// About the latency of memory, in steps on short rows.
constexpr Index rows_ahead = 4;

// A large matrix in Fortran order is copied a piece of an epoch at a time. Each piece takes a pass
// over half of it, so there are as few as keep the fit's memory under a tenth of the input's.
constexpr Index pieces = 13;

// The adaptive rule divides the rate by the first of these until it is below the second.
constexpr double rate_divisor = 5;
constexpr double least_rate = 1e-6;

void fill_rates(const Schedule& schedule, double first_step, double (&rates)[block_rows]) {
    for (Index k = 0; k < block_rows; k += lanes<double>) {
        const Vector time = lane_numbers<double>() + (first_step + static_cast<double>(k) + schedule.delay);
        const Vector divisor = schedule.power == 0   ? Vector(1)
                               : schedule.power == 1 ? time
                                                     : xsimd::exp(schedule.power * xsimd::log(time));
        store(rates + k, xsimd::min(schedule.factor / divisor, Vector(schedule.ceiling)));
    }
}

// Under a scaling, the blocks between two passes that apply L2 decay. A pass then costs no more
// than a sixteenth of the steps.
Index blocks_between_decays(const Problem& problem, const Options& options) {
    if (problem.scaling.unit.empty() || options.l2 == 0) return std::numeric_limits<Index>::max();
    const Index row_length = 1 + problem.x.stored() / problem.x.rows();
    return ceil_div(16 * problem.x.cols(), block_rows * row_length);
}

// The rows of an epoch that are copied at a time, or 0 if they are read where they lie. Several groups
// would each need a copy, and they have more to do for each miss of the cache.
Index rows_a_piece(const Problem& problem) {
    if (scattered_bytes(problem.x) == 0 || problem.own_class_weights.size() > width<Vector>) return 0;
    return round_up(ceil_div(problem.rows.size(), pieces), block_rows);
}

template <class V>
void run_epoch(Context& context, const Problem& problem, const Options& options, Span<const std::int32_t> order, V pace,
               bool keeps_loss, RowReader& reader, Group<V>& group) {
    const Index decay_period = blocks_between_decays(problem, options), piece = rows_a_piece(problem);
    reader.visit([&](auto read_row) {
        Index readable = piece > 0 ? 0 : order.size();
        for (Index first = 0, block = 1; first < order.size(); first += block_rows, ++block) {
            context.check_interrupt();
            if (first == readable) {
                readable = std::min(first + piece, order.size());
                reader.hold(context, order.slice({first, readable}));
            }
            const FlushDenormals flush;
            double rates[block_rows];
            fill_rates(options.schedule, group.step_number(), rates);
            for (Index k = first; k < std::min(first + block_rows, readable); ++k) {
                const Index later = order[std::min(k + rows_ahead, readable - 1)];
                reader.prefetch(later);
                problem.labels.empty() ? prefetch(&problem.targets[later]) : prefetch(&problem.labels[later]);
                group.learn(order[k], read_row(order[k]), pace * rates[k - first], keeps_loss);
            }
            if (block % decay_period == 0) group.settle();
        }
    });
    group.settle();
}

// The share of the validation rows that a classifier gets wrong, or 1 - R^2 of a regressor.
template <class V>
V validation_error(Context& context, const Problem& problem, Group<V>& group) {
    V errors(0), mean(0), spread(0);
    double total = 0;
    RowReader(problem.x, problem.scaling).visit([&](auto read_row) {
        for (Index k = 0; k < problem.validation.size(); ++k) {
            if (k % block_rows == 0) context.check_interrupt();
            const Index i = problem.validation[k];
            const V p = group.predict(read_row(i)), y = group.target(i), from_mean = y - mean;
            const double weight = group.row_weight(i);
            const V miss = problem.labels.empty() ? p - y : 0.5 * (xsimd::select(p > V(0), V(1), V(-1)) - y);
            errors += weight * miss * miss;
            total += weight;
            mean += weight / total * from_mean;
            spread += weight * from_mean * (y - mean);
        }
    });
    return errors / (problem.labels.empty() ? xsimd::select(spread > V(0), spread, V(total)) : V(total));
}

// Watches one model's error from epoch to epoch.
struct Watch {
    double best = std::numeric_limits<double>::infinity();
    Index stalls = 0;
    double pace = 1;  // as a share of the schedule's rate
    bool finished = false;

    bool ends_after(double error, const Options& options) {
        stalls = error > best - options.tolerance ? stalls + 1 : 0;
        best = std::min(best, error);
        if (stalls < options.patience) return false;
        if (options.rule != Rule::adaptive || pace * options.schedule.factor <= least_rate) return true;
        pace /= rate_divisor;
        stalls = 0;
        return false;
    }
};

[[noreturn]] void reject_overflow(Context& context, const Matrix& x, Index epoch) {
    require_finite(context, x);
    reject("Floating-point overflow occurred at epoch #", epoch,
           ": X, y or the starting weights hold values that are too large. Scale them, as StandardScaler does.");
}

// A model is saved when it finishes, and its lane then runs on unheeded until the group is done.
template <class V>
Outcome train_group(Context& context, const Problem& problem, const Options& options, Range models, Models current,
                    Models average) {
    RowReader reader(problem.x, problem.scaling);
    Group<V> group(problem, options, models, current, average);
    std::vector<std::int32_t> order(problem.rows.begin(), problem.rows.end());
    Random random(options.seed);  // every group takes the rows in the same order
    const bool may_stop = std::isfinite(options.tolerance), watches_objective = problem.validation.empty();
    Watch watches[width<V>];

    Outcome outcome;
    for (Index left = models.size(); left > 0;) {
        if (options.shuffle) random.shuffle<std::int32_t>(order);
        double paces[width<V>];
        for (Index k = 0; k < width<V>; ++k) paces[k] = watches[k].pace;
        run_epoch(context, problem, options, order, read<V>(paces), may_stop && watches_objective, reader, group);
        ++outcome.epochs;

        const V errors = !watches_objective ? validation_error(context, problem, group)
                         : may_stop         ? group.take_objective(problem.rows.size())
                                            : V(0);
        const bool all_end = left == models.size() && outcome.epochs >= options.most_epochs;
        for (Index m = models.begin, k = 0; m < models.end; ++m, ++k) {
            if (watches[k].finished) continue;
            if (!group.is_finite(m)) reject_overflow(context, problem.x, outcome.epochs);
            const bool converged = may_stop && watches[k].ends_after(lane(errors, k), options);
            if (!converged && outcome.epochs < options.most_epochs) continue;
            if (!all_end) group.save({m, m + 1}, current, average);
            watches[k].finished = true;
            outcome.converged &= converged;
            --left;
        }
        if (all_end) group.save(models, current, average);
        ++context.progress.done;
        if (may_stop) context.progress.cost = lane(errors, 0);
    }
    context.progress.total -= options.most_epochs - outcome.epochs;
    return outcome;
}

void check(const Problem& problem, const Options& options, Models current, Models average) {
    const Index rows = problem.x.rows(), cols = problem.x.cols(), count = current.intercepts.size();
    const auto fits = [&](Models models) {
        return models.intercepts.size() == count && models.weights.size() == count * cols;
    };
    const bool averages = std::isfinite(options.average_from);
    require(count > 0 && fits(current) && (averages ? fits(average) : average.intercepts.empty()),
            "The model's arrays do not fit each other or the ", cols, " columns of X.");
    require(problem.labels.empty() ? problem.targets.size() == rows && count == 1
                                   : problem.labels.size() == rows && problem.own_class_weights.size() == count,
            "y does not fit X and the model.");
    require(problem.weights.empty() || problem.weights.size() == rows, "There must be one weight a row of X.");
}

}  // namespace

Outcome train(Context& context, const Problem& given, const Options& options, Models current, Models average) {
    check(given, options, current, average);
    const OwnedMatrix rows = row_major_if_small(context, given.x);
    Problem problem = given;
    problem.x = rows.view;

    const Index count = current.intercepts.size();
    const Index groups = ceil_div(count, width<Vector>);
    context.progress.total = groups * std::min(options.most_epochs, std::numeric_limits<Index>::max() / groups);
    if (count == 1) return train_group<double>(context, problem, options, {0, 1}, current, average);

    std::vector<Outcome> outcomes(groups);
    parallel_for(context, groups, [&](Index g, int) {
        const Range models{g * width<Vector>, std::min((g + 1) * width<Vector>, count)};
        outcomes[g] = train_group<Vector>(context, problem, options, models, current, average);
    });
    Outcome whole;
    for (const Outcome& outcome : outcomes) {
        whole = {std::max(whole.epochs, outcome.epochs), whole.converged && outcome.converged};
    }
    return whole;
}

}  // namespace brisk::sgd
