// What is fixed for one tree: its data, its options, and what follows from them.
#pragma once

#include <cstdint>

#include "tree/grow.hpp"

namespace brisk::tree {

using Label = std::uint16_t;

// A sum of shares of rows may fall short of a whole number by rounding.
inline constexpr double row_count_slack = 1e-6;

struct Problem {
    const Ranks* ranks = nullptr;
    GrowthOptions options;
    Targets targets;
    bool weighted = false;
    // Rows get a channel of their own only if their weight cannot stand in for their number.
    bool counts_rows = false;
    double total_weight = 0;

    bool classifies() const { return !targets.labels.empty(); }
    Index outputs() const { return classifies() ? targets.outputs : targets.width; }
    bool sums_are_exact() const { return classifies() && !counts_rows; }
    bool draws_columns() const { return options.max_features < ranks->x.cols(); }
    bool uses_medians() const { return options.criterion == Criterion::absolute_error; }
    bool tallies() const { return !uses_medians() && !options.random_cuts; }
    // Whether a split of this column is found, and carried out, on its values instead of its ranks.
    bool splits_by_value(Index column) const {
        return ranks->are_spared() || (options.random_cuts && !ranks->is_categorical(column));
    }
    int direction(Index column) const { return options.monotonic.empty() ? 0 : options.monotonic[column]; }

    Index weight_channel() const { return targets.width; }
    Index rows_channel() const { return targets.width + 1; }
    Index channels() const { return targets.width + 2; }
    double min_leaf_weight() const { return options.min_weight_fraction_leaf * total_weight; }
    double min_leaf_rows() const { return static_cast<double>(options.min_samples_leaf) - row_count_slack; }
};

// Rejects targets and options that do not fit the data or each other.
void check_problem(const Problem& problem);

}  // namespace brisk::tree
