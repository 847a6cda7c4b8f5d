// How an ensemble ranks the columns that all its trees share.
#pragma once

#include "tree/grow.hpp"

namespace brisk::ensemble {

// `passes` is how many times the trees together see the rows.
inline tree::RankOptions ranking_for(const Matrix& x, Span<const bool> categorical, const tree::GrowthOptions& growth,
                                     Index max_bins, Span<const double> weights, double passes) {
    tree::RankOptions ranking = tree::ranking_for(x, categorical, growth, passes);
    ranking.max_bins = max_bins;
    ranking.weights = weights;
    return ranking;
}

}  // namespace brisk::ensemble
