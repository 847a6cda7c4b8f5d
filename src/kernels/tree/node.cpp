#include "tree/node.hpp"

#include <numeric>

#include "core/errors.hpp"
#include "tree/medians.hpp"
#include "tree/score.hpp"

namespace brisk::tree {
namespace {

// A pass over the rows for each class beats one that adds to memory, if classes are few and rows are not.
constexpr Index most_classes_in_passes = lanes<double>;
constexpr Index fewest_rows_in_passes = 32;
// Residuals are taken afresh once their mean is this many times their variance, in squares.
constexpr double greatest_offset = 1 << 10;

double count_rows(const Sample& sample) {
    if (!sample.shares) return static_cast<double>(sample.size);
    return sum_over(sample.size, [&](Index i) { return load(sample.shares + i); });
}

double weight_of_class(const Sample& sample, Label label) {
    if (sample.weights) {
        return sum_over(sample.size, [&](Index i) {
            const auto belongs = load_as<double>(sample.labels + i) == Batch<double>(label);
            return xsimd::select(belongs, load(sample.weights + i), Batch<double>(0));
        });
    }
    std::uint32_t count = 0;
    for (Index i = 0; i < sample.size; ++i) count += sample.labels[i] == label;
    return count;
}

// Leaves the weight of each of `classes` at its place in `weights`.
void weigh_classes(const Sample& sample, Index outputs, Span<const Index> classes, double* weights) {
    if (outputs == 1 && classes.size() <= most_classes_in_passes && sample.size >= fewest_rows_in_passes) {
        for (const Index label : classes) weights[label] = weight_of_class(sample, static_cast<Label>(label));
        return;
    }
    for (const Index label : classes) weights[label] = 0;
    for (Index k = 0; k < outputs; ++k) {
        const Label* labels = sample.labels + k * sample.stride;
        for (Index i = 0; i < sample.size; ++i) weights[labels[i]] += sample.weight(i);
    }
}

// Takes the weight of each of `classes` from its place in `weights`.
void summarise_classes(const Problem& problem, Span<const Index> classes, const double* weights, Node& node) {
    node.centre.clear();
    node.recentred = false;
    node.squares = 0;
    node.active.resize(classes.size());
    node.totals.resize(classes.size() + 2);
    Index present = 0;
    for (const Index label : classes) {
        node.active[present] = label;
        node.totals[present] = weights[label];
        present += weights[label] > 0;
    }
    node.active.resize(present);
    node.totals.resize(present + 2);
    const Index outputs = problem.targets.outputs;
    node.first_classes =
        outputs == 1
            ? present
            : std::lower_bound(node.active.begin(), node.active.end(), problem.targets.classes()) - node.active.begin();
    const double total = node.totals[present] =
        std::accumulate(node.totals.data(), &node.totals[node.first_classes], 0.0);
    node.totals[present + 1] = count_rows(node.sample);

    node.impurity = 0;
    for (Index k = 0; k < present && present > outputs; ++k) {
        const double share = node.totals[k] / total;
        const bool is_entropy = problem.options.criterion == Criterion::entropy;
        node.impurity += share * (is_entropy && share > 0 ? -std::log2(share) : 1 - share);
    }
    if (outputs > 1) node.impurity /= static_cast<double>(outputs);
}

// Sums the residuals, and says whether they are small enough for their variance to be accurate.
bool sum_residuals(Node& node, double weight) {
    const Sample& sample = node.sample;
    double offset = 0;
    node.squares = 0;
    node.totals.clear();
    for (const Index target : node.active) {
        const double* residuals = sample.residuals + target * sample.stride;
        const auto weighted = [&](Index i) { return weights_at(sample, i) * load(residuals + i); };
        const double sum = node.totals.emplace_back(sum_over(sample.size, weighted));
        node.squares += sum_over(sample.size, [&](Index i) { return weighted(i) * load(residuals + i); });
        offset += sum * (sum / weight);
    }
    const double spread = node.squares - offset;
    node.impurity = std::max(spread, 0.0) / (weight * static_cast<double>(node.active.size()));
    return offset < greatest_offset * spread;
}

// The mean is taken about the first row, so that equal targets leave residuals of exactly zero.
void recentre(const Problem& problem, Node& node, double weight) {
    const Sample& sample = node.sample;
    for (const Index target : node.active) {
        const auto y = [&](Index i) { return problem.targets.values[sample.rows[i] * problem.targets.width + target]; };
        double sum = 0;
        for (Index i = 0; i < sample.size; ++i) sum += (y(i) - y(0)) * sample.weight(i);
        const double centre = node.centre[target] = y(0) + sum / weight;
        for (Index i = 0; i < sample.size; ++i) sample.residuals[target * sample.stride + i] = y(i) - centre;
    }
}

// Half the mean deviance. A target whose values are all zero has none.
double poisson_impurity(const Node& node) {
    const Sample& sample = node.sample;
    double sum = 0;
    for (const Index target : node.active) {
        const double* residuals = sample.residuals + target * sample.stride;
        const double offset = node.totals[target] / node.weight(), mean = node.centre[target] + offset;
        if (!(mean > 0)) continue;
        sum += mean * sum_over(sample.size, [&](Index i) {
                   return weights_at(sample, i) * half_deviance((load(residuals + i) - offset) / mean);
               });
    }
    return sum / (node.weight() * static_cast<double>(node.active_count()));
}

void summarise_targets(const Problem& problem, Node& node) {
    const Sample& sample = node.sample;
    const double weight = sample.weights ? sum_over(sample.size, [&](Index i) { return load(sample.weights + i); })
                                         : static_cast<double>(sample.size);
    node.recentred = !sum_residuals(node, weight);
    if (node.recentred) {
        recentre(problem, node, weight);
        sum_residuals(node, weight);
    }
    require(std::isfinite(node.squares), "The targets y are not finite, or so large that their squares overflow.");
    node.totals.insert(node.totals.end(), {weight, count_rows(sample)});
    if (problem.options.criterion == Criterion::poisson) node.impurity = poisson_impurity(node);
    if (problem.uses_medians()) summarise_medians(problem, node);
}

}  // namespace

void SampleStore::make_room(const Problem& problem, Index capacity) {
    problem_ = &problem;
    capacity_ = capacity;
    const Index size = 2 * capacity + lanes<double>;
    rows_.make_room(size);
    if (problem.classifies()) {
        labels_.make_room(size * problem.targets.outputs);
    } else {
        residuals_.make_room(size * problem.targets.width);
    }
    if (problem.weighted) weights_.make_room(size);
    if (problem.options.share_missing) shares_.make_room(size);
}

Sample SampleStore::sample(Index offset, Index size) {
    Sample sample;
    sample.size = size;
    sample.stride = 2 * capacity_ + lanes<double>;
    sample.rows = &rows_[offset];
    if (problem_->classifies()) {
        sample.labels = &labels_[offset];
    } else {
        sample.residuals = &residuals_[offset];
    }
    if (problem_->weighted) sample.weights = &weights_[offset];
    if (problem_->options.share_missing) sample.shares = &shares_[offset];
    return sample;
}

void summarise_root(const Problem& problem, Node& root) {
    std::vector<Index> channels(problem.targets.width);
    std::iota(channels.begin(), channels.end(), 0);
    root.highest = std::numeric_limits<double>::infinity();
    root.lowest = -root.highest;
    if (problem.classifies()) {
        Buffer<double> weights(problem.targets.width);
        weigh_classes(root.sample, problem.targets.outputs, channels, weights.data());
        summarise_classes(problem, channels, weights.data(), root);
    } else {
        root.active = channels;
        root.centre.assign(channels.size(), 0);
        summarise_targets(problem, root);
    }
}

void summarise_children(const Problem& problem, const Node& parent, Node& left, Node& right, Buffer<double>& scratch) {
    if (!problem.classifies()) {
        for (Node* child : {&left, &right}) {
            child->active = parent.active;
            child->centre = parent.centre;
            summarise_targets(problem, *child);
        }
        return;
    }
    const bool left_is_smaller = left.sample.size < right.sample.size;
    Node &smaller = left_is_smaller ? left : right, &larger = left_is_smaller ? right : left;
    scratch.make_room(problem.targets.width);
    double* weights = scratch.data();
    weigh_classes(smaller.sample, problem.targets.outputs, parent.active, weights);
    summarise_classes(problem, parent.active, weights, smaller);
    if (problem.sums_are_exact()) {
        for (Index k = 0; k < parent.active_count(); ++k)
            weights[parent.active[k]] = parent.totals[k] - weights[parent.active[k]];
    } else {
        weigh_classes(larger.sample, problem.targets.outputs, parent.active, weights);
    }
    summarise_classes(problem, parent.active, weights, larger);
}

bool has_lone_count(const Problem& problem, const Node& node) {
    const Targets& targets = problem.targets;
    return std::any_of(node.active.begin(), node.active.end(), [&](Index target) {
        Index positives = 0;
        for (Index i = 0; i < node.sample.size && positives < 2; ++i)
            positives += targets.values[node.sample.rows[i] * targets.width + target] > 0;
        return positives == 1;
    });
}

void write_value(const Problem& problem, const Node& node, double* value) {
    for (Index k = 0; k < node.active_count(); ++k) {
        value[node.active[k]] = problem.uses_medians()
                                    ? node.medians[k]
                                    : node.totals[k] / node.weight() + (node.centre.empty() ? 0 : node.centre[k]);
    }
    const Index last = problem.targets.width - 1;
    if (problem.options.monotonic.empty()) return;
    value[last] = std::clamp(value[last], node.lowest, node.highest);
    if (last == 1) value[0] = 1 - value[1];
}

void bound_children(const Problem& problem, const Node& parent, int direction, Node& left, Node& right) {
    left.lowest = right.lowest = parent.lowest;
    left.highest = right.highest = parent.highest;
    if (direction == 0) return;
    double values[2][2] = {};
    write_value(problem, left, values[0]);
    write_value(problem, right, values[1]);
    const Index last = problem.targets.width - 1;
    const double middle = (values[0][last] + values[1][last]) / 2;
    (direction > 0 ? left : right).highest = (direction > 0 ? right : left).lowest = middle;
}

}  // namespace brisk::tree
