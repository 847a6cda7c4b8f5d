// How an ensemble ranks the columns that all its trees share.
#pragma once

#include <limits>

#include "tree/grow.hpp"

namespace brisk::ensemble {

// For trees whose number is not known, or must make no difference.
inline constexpr double many_passes = std::numeric_limits<double>::infinity();

// `passes` is how many times the trees together see the rows.
inline tree::RankOptions ranking_for(const Matrix& x, Span<const bool> categorical, const tree::GrowthOptions& growth,
                                     Index max_bins, Span<const double> weights, double passes = many_passes) {
    tree::RankOptions ranking = tree::ranking_for(x, categorical, growth, max_bins == 0 ? passes : many_passes);
    ranking.max_bins = max_bins;
    ranking.weights = weights;
    return ranking;
}

}  // namespace brisk::ensemble
