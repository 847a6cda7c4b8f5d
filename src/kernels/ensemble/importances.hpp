// How much each column matters to the trees of a pack.
#pragma once

#include "ensemble/pack.hpp"

namespace brisk::ensemble {

// For each column, how far its splits lower impurity, summed over the trees. With `normalise`, each
// tree's share adds up to 1. It is then multiplied by the tree's factor, unless there are none.
Buffer<double> impurity_decreases(PackView pack, Index columns, bool normalise, Span<const double> factors);

}  // namespace brisk::ensemble
