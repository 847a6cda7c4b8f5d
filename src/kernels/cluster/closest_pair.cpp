// Centroid and median linkage, in which a union may be nearer to a third cluster than its parts were.
//
// So the nearest pair of all is joined at each step. The queue holds, for each cluster, its nearest when
// it last looked. Of any two clusters, the one that looked later saw the other as it is now, so the least
// entry is a lower bound of all distances. If either end has changed, the entry is replaced.
#include <cmath>
#include <functional>
#include <queue>
#include <tuple>

#include "cluster/merges.hpp"
#include "cluster/table.hpp"
#include "core/errors.hpp"

namespace brisk::cluster {

std::vector<Merge> merge_closest_pairs(Context& context, LazyRows distances, Method method) {
    // The union's centre divides the line between its parts' centres by their sizes, or in half.
    const auto update = [by_size = method == Method::centroid](const Step& step, auto a, auto b, auto) {
        using std::sqrt;
        const double share_a = by_size ? step.share_a : 0.5, share_b = by_size ? step.share_b : 0.5;
        return sqrt(share_a * a * a + share_b * b * b - share_a * share_b * step.height * step.height);
    };
    Table table(distances, update);
    const Index n = distances.size();
    std::vector<Merge> merges;
    std::vector<std::size_t> changed(n, 0);  // how many merges there were when each cluster last took part in one

    using Entry = std::tuple<double, Index, Index, std::size_t>;  // a distance, its two ends, and the merges by then
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    const auto look = [&](Index cluster) {
        context.check_interrupt();
        const Nearest nearest = table.nearest(cluster, {});
        if (nearest.index >= 0) queue.emplace(nearest.distance, cluster, nearest.index, merges.size());
    };
    for (Index i = 0; i < n; ++i) look(i);
    while (static_cast<Index>(merges.size()) < n - 1) {
        require(!queue.empty(), "Input X holds values so large that the distances between clusters are infinite.");
        const auto [distance, a, b, seen] = queue.top();
        queue.pop();
        if (changed[a] > seen) continue;
        if (changed[b] > seen) {
            look(a);
            continue;
        }
        table.join(a, b, distance);
        merges.push_back({a, b, distance});
        changed[a] = changed[b] = merges.size();
        look(b);
        ++context.progress.done;
    }
    return merges;
}

}  // namespace brisk::cluster
