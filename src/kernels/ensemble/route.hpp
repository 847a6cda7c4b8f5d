// Sending every row down every tree of a pack, by a walk, a sweep or a sift.
//
// A lone tree has a router of its own, in tree/router.hpp. That one lays the tree out afresh for each
// call, since users may edit its nodes. Doing so for hundreds of trees would cost more than most
// predictions, so these read the pack as it is saved, and share the work on a block among its trees.
#pragma once

#include <functional>

#include "core/matrix.hpp"
#include "ensemble/pack.hpp"
#include "ensemble/walk.hpp"

namespace brisk::ensemble {

struct Routing {
    Range trees;  // those of the pack that count
    // For each of `trees`, a flag for each row that it is to pass over. Empty if there are none.
    Span<const bool> skipped;
    Index output_bytes = 0;  // that the visitor keeps returning to, for each row
};

// Is given a tree's number, the first row of a block, and the leaves of rows counted from that one.
using ArrivalVisitor = std::function<void(Index, Index, Arrivals)>;

// One thread takes a block of rows through the trees, in their order. A sparse row's columns may come in any.
void route_all(Context& context, const Matrix& x, PackView pack, const Routing& routing, const ArrivalVisitor& visit);

}  // namespace brisk::ensemble
