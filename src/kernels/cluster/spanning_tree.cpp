// Single linkage joins clusters along the edges of a minimum spanning tree, found here by Prim's method.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/merges.hpp"

namespace brisk::cluster {

std::vector<Merge> spanning_tree(Context& context, Points outside, Metric metric) {
    // For each point outside the tree, its distance from the tree.
    Buffer<double> gaps(outside.panel_count() * Points::width, vacant);
    std::fill_n(gaps.data(), outside.size(), infinity);
    Buffer<double> newest(outside.dimensions());
    std::vector<Nearest> found;
    std::vector<Merge> merges;

    for (Index slot = 0; outside.size() > 1;) {
        const Index row = outside.row(slot);
        outside.copy(slot, newest.data());
        outside.remove(slot, gaps);

        const Chunks slices = outside.slices(1);
        found.resize(slices.size());
        parallel_for(context, slices.size(), [&](Index slice, int) {
            Nearest best;
            const auto narrow = [&](Index, Index first, Batch<double> sums) {
                const Batch<double> old = load(&gaps[first]), gap = xsimd::select(sums < old, sums, old);
                store(&gaps[first], gap);
                best.offer(first, gap);
            };
            outside.sweep(row_major(newest.data(), 1, newest.size()), slices[slice], metric, narrow);
            found[slice] = best;
        });
        Nearest next;
        for (const Nearest& candidate : found) next.offer(candidate);

        // The edge's other end need not be known. Every point added since that end came by an edge
        // no longer than this one, so at this height the newest is in the same cluster.
        slot = next.index;
        const double height = metric == Metric::euclidean ? std::sqrt(next.distance) : next.distance;
        merges.push_back({row, outside.row(slot), height});
        ++context.progress.done;
    }
    return merges;
}

std::vector<Merge> spanning_tree(Context& context, const Triangle& distances) {
    // The rows outside the tree stay in rising order, so those before `slot` are the ones below the newest.
    std::vector<std::int32_t> outside(distances.size());
    std::iota(outside.begin(), outside.end(), 0);
    std::vector<double> gaps(padded<double>(distances.size()), vacant);
    std::fill_n(gaps.begin(), outside.size(), infinity);
    std::vector<Merge> merges;

    for (Index slot = 0, count = distances.size() - 1; count > 0; --count) {
        context.check_interrupt();
        const Index row = outside[slot];
        outside.erase(outside.begin() + slot);
        *std::copy(gaps.begin() + slot + 1, gaps.begin() + count + 1, gaps.begin() + slot) = vacant;
        distances.read([&](auto distance) {
            for (Index i = 0; i < slot; ++i) gaps[i] = std::min(gaps[i], distance(outside[i], row));
            for (Index i = slot; i < count; ++i) gaps[i] = std::min(gaps[i], distance(row, outside[i]));
        });
        Nearest next;
        for (Index i = 0; i < count; i += lanes<double>) next.offer(i, load(&gaps[i]));
        slot = next.index;
        merges.push_back({row, outside[slot], next.distance});
        ++context.progress.done;
    }
    return merges;
}

}  // namespace brisk::cluster
