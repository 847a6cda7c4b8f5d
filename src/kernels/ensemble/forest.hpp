// Random forests (Breiman, 2001): independent trees, each on a bootstrap sample, on one set of ranks.
#pragma once

#include "ensemble/pack.hpp"
#include "tree/grow.hpp"

namespace brisk::ensemble {

struct ForestOptions {
    // The size of each bootstrap sample. With 0, every tree sees all the rows and their weights.
    Index draws = 0;
    // Give the classes equal weight within each bootstrap sample.
    bool balance_samples = false;
    Index max_bins = 0;
};

// Grows a tree for each seed. A sample is a count for each row, which the tree takes as its weight.
Pack grow_forest(Context& context, const Matrix& x, Span<const bool> categorical, const tree::Targets& targets,
                 tree::GrowthOptions growth, const ForestOptions& options, Span<const std::uint64_t> seeds);

// The mean prediction for each training row by the trees that did not draw it, or NaN if all did.
// `weights`, `draws` and `seeds` are those that the forest was grown with.
Buffer<double> predict_out_of_bag(Context& context, const Matrix& x, PackView pack, Span<const double> weights,
                                  Index draws, Span<const std::uint64_t> seeds);

}  // namespace brisk::ensemble
