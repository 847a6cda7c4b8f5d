// Finding the leaf of every training row in a tree that has just been grown.
#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "ensemble/walk.hpp"
#include "tree/grow.hpp"

namespace brisk::ensemble {

// The part of a rising list that lies in `range`.
inline Span<const Row> rows_within(Span<const Row> rows, Range range) {
    const Row* begin = std::lower_bound(rows.begin(), rows.end(), range.begin);
    return {begin, std::lower_bound(begin, rows.end(), range.end) - begin};
}

// Calls visit(row, leaf) once for each row of `x`, with the leaf's number in the tree as grown. The
// grower already knows the leaves of the rows that it saw, so only the `unseen` go down the tree.
template <class Visit>
void visit_leaves(Context& context, const Matrix& x, const tree::Grower& grower, PackedView tree,
                  Span<const Row> unseen, Visit visit) {
    constexpr Index rows_a_walk = 1024;  // they stay cached from one level to the next
    // A thread takes a range of rows, not of leaves, whose rows would share cache lines.
    const Index grain = std::max(grain_for(1), 16 * tree.links.size());
    parallel_for(context, Chunks(x.rows(), grain, context.threads()), [&](Range part, int) {
        for (Index node = 0; node < tree.links.size(); ++node) {
            if (tree.links[node] >= 0) continue;
            const NodeId leaf = tree.records[node].id;
            for (const Row row : rows_within(grower.rows_of(leaf), part)) visit(row, leaf);
        }
        const Span<const Row> rows = rows_within(unseen, part);
        Walker walker;
        walker.take(x);
        for (Index first = 0; first < rows.size(); first += rows_a_walk) {
            const Arrivals walked = walker.walk(tree, rows.slice({first, std::min(first + rows_a_walk, rows.size())}));
            for (Index i = 0; i < walked.rows.size(); ++i) visit(walked.rows[i], tree.records[walked.leaves[i]].id);
        }
    });
}

}  // namespace brisk::ensemble
