#include "tree/problem.hpp"

#include <limits>

#include "core/errors.hpp"

namespace brisk::tree {
namespace {

void check_labels(const Targets& targets, Index rows) {
    constexpr Index most_classes = Index{std::numeric_limits<Label>::max()} + 1;
    require(targets.width <= most_classes, "A tree takes at most ", most_classes, " classes, but y has ", targets.width,
            ".");
    std::uint32_t highest = 0;
    for (const std::int32_t label : targets.labels) highest = std::max(highest, static_cast<std::uint32_t>(label));
    require(targets.labels.size() == rows * targets.outputs && highest < targets.classes(),
            "There must be a class for each row of X.");
}

void check_constraints(const Problem& problem) {
    const Targets& targets = problem.targets;
    const Span<const std::int32_t> directions = problem.options.monotonic;
    require(directions.size() == problem.ranks->x.cols(), "There must be a constraint for each column of X.");
    require((problem.classifies() ? targets.outputs : targets.width) == 1,
            "monotonic_cst cannot be used with multiple outputs.");
    require(targets.width <= 2, "monotonic_cst cannot be used with multiclass classification: y has ", targets.width,
            " classes.");
    for (Index j = 0; j < directions.size(); ++j) {
        require(directions[j] == 0 || !problem.ranks->is_categorical(j), "monotonic_cst must be 0 for column ", j,
                ", because categorical features have no order.");
    }
}

}  // namespace

void check_problem(const Problem& problem) {
    const GrowthOptions& options = problem.options;
    const Targets& targets = problem.targets;
    const Index rows = problem.ranks->x.rows();
    require(options.min_samples_leaf >= 1 && options.max_features >= 1,
            "min_samples_leaf and max_features must be positive.");
    require(targets.weights.empty() || targets.weights.size() == rows, "There must be a weight for each row of X.");
    if (problem.classifies()) {
        check_labels(targets, rows);
    } else {
        require(targets.width > 0 && targets.values.size() == rows * targets.width,
                "There must be a target for each row of X.");
    }
    require(options.criterion == Criterion::squared_error ||
                problem.classifies() == (options.criterion == Criterion::entropy),
            "The criterion is for another kind of target.");
    require(!options.share_missing || (problem.tallies() && targets.outputs == 1 && options.monotonic.empty()),
            "Missing values can be shared only by the best splits of one output's sums, with no constraints.");
    if (!options.monotonic.empty()) check_constraints(problem);
}

}  // namespace brisk::tree
