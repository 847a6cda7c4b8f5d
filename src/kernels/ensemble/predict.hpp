// The one predictor of every ensemble. A row adds up its trees in order, on one thread.
#pragma once

#include "core/matrix.hpp"
#include "ensemble/pack.hpp"

namespace brisk::ensemble {

struct Combination {
    Range trees;                 // those of the pack that count
    Span<const double> factors;  // one for each tree of the pack; empty if all are 1
    bool vote = false;           // a leaf counts wholly for its likeliest class
    // For each of `trees`, a flag for each row that it is to pass over. Empty if there are none.
    Span<const bool> skipped;
};

// Adds the value of each row's leaf in each tree to that row of `sums`. If `sums` is wider than a
// value, as when boosting grows a tree for each class, the trees take its columns in turn.
void add_predictions(Context& context, const Matrix& x, PackView pack, const Combination& how, Span<double> sums);

}  // namespace brisk::ensemble
