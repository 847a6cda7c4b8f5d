// Merges that a graph constrains. A union may be nearer to a third cluster than its parts were, or
// newly linked to it, so the nearest pair of all is joined at each step.
//
// Clusters are numbered as they are made. A link belongs to the later of its two clusters, and the
// queue holds each cluster's shortest. If its other end has gone by the time it comes up, it is replaced.
#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

#include "cluster/merges.hpp"
#include "core/errors.hpp"

namespace brisk::cluster {
namespace {

struct Link {
    Index other;
    double length;
};

class Graph {
  public:
    Graph(Index rows, Method method, const Points* points)
        : method_(method), dimensions_(points ? points->dimensions() : 0), centroids_(rows * dimensions_),
          clusters_(rows), place_(2 * rows, -1) {
        for (Index i = 0; i < rows; ++i) {
            clusters_[i].row = i;
            if (points) points->copy(i, centroid(i));
        }
        clusters_.reserve(2 * rows);
    }

    void link(Index a, Index b, double length) {
        if (method_ == Method::ward) length = ward_distance(a, b);
        add_link(a, {b, length});
        add_link(b, {a, length});
    }

    void enqueue(Index owner) {
        Entry best{infinity, owner, owner};
        for (const Link& link : clusters_[owner].links) {
            if (link.other < owner && !is_gone(link.other)) best = std::min(best, {link.length, owner, link.other});
        }
        if (std::get<2>(best) != owner) queue_.push(best);
    }

    Merge join_nearest() {
        for (;;) {
            require(!queue_.empty(), "The edges must connect all rows.");
            const auto [length, later, earlier] = queue_.top();
            queue_.pop();
            if (is_gone(later)) continue;
            if (is_gone(earlier)) {
                enqueue(later);
                continue;
            }
            join(earlier, later);
            return {clusters_[earlier].row, clusters_[later].row, length};
        }
    }

  private:
    using Entry = std::tuple<double, Index, Index>;  // a length, the link's owner, and its other end

    struct Cluster {
        Index row = 0;            // one of its rows, in whose place its centroid is kept
        double size = 1;          // 0 once it is gone
        std::vector<Link> links;  // some may lead to clusters that are gone
    };

    bool is_gone(Index cluster) const { return clusters_[cluster].size == 0; }
    double* centroid(Index cluster) { return centroids_.data() + clusters_[cluster].row * dimensions_; }

    double ward_distance(Index a, Index b) {
        const double *from = centroid(a), *to = centroid(b);
        Batch<double> sums(0);
        Index k = 0;
        for (; k + lanes<double> <= dimensions_; k += lanes<double>) {
            const Batch<double> difference = load(from + k) - load(to + k);
            sums = fma(difference, difference, sums);
        }
        double squares = reduce_add(sums);
        for (; k < dimensions_; ++k) squares += (from[k] - to[k]) * (from[k] - to[k]);
        return std::sqrt(2 * squares / (1 / clusters_[a].size + 1 / clusters_[b].size));
    }

    // Dead links make way before a list grows.
    void add_link(Index cluster, Link link) {
        std::vector<Link>& links = clusters_[cluster].links;
        if (links.size() == links.capacity()) {
            links.erase(std::remove_if(links.begin(), links.end(), [&](Link old) { return is_gone(old.other); }),
                        links.end());
            links.reserve(2 * links.size() + 4);
        }
        links.push_back(link);
    }

    void join(Index a, Index b) {
        const Index united = clusters_.size();
        const double size = clusters_[a].size + clusters_[b].size, share_b = clusters_[b].size / size;
        clusters_.push_back({clusters_[a].row, size, {}});
        clusters_[a].size = clusters_[b].size = 0;
        double* const kept = centroid(a);
        for (Index k = 0; k < dimensions_; ++k) kept[k] += share_b * (centroid(b)[k] - kept[k]);

        // A cluster that only one of the two is linked to keeps the length of that link.
        const double weight_b = method_ == Method::average ? share_b : 0.5;
        united_links_.clear();
        for (const Index part : {a, b}) {
            for (const Link& link : std::exchange(clusters_[part].links, {})) {
                if (is_gone(link.other)) continue;
                if (place_[link.other] < 0) {
                    place_[link.other] = united_links_.size();
                    united_links_.push_back(link);
                    continue;
                }
                double& length = united_links_[place_[link.other]].length;
                length = method_ == Method::complete ? std::max(length, link.length)
                                                     : (1 - weight_b) * length + weight_b * link.length;
            }
        }
        clusters_[united].links.reserve(united_links_.size() + 4);
        for (const auto [other, length] : united_links_) {
            place_[other] = -1;
            link(united, other, length);
        }
        enqueue(united);
    }

    Method method_;
    Index dimensions_;
    Buffer<double> centroids_;
    std::vector<Cluster> clusters_;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
    std::vector<Link> united_links_;
    std::vector<Index> place_;  // of each cluster in `united_links_` during a join, and otherwise -1
};

}  // namespace

std::vector<Merge> merge_along_edges(Context& context, Index rows, const std::vector<Merge>& edges, Method method,
                                     const Points* points) {
    Graph graph(rows, method, points);
    // An edge takes less time than a check for interrupts would.
    constexpr Index steps_between_checks = 64;
    for (Index e = 0; e < static_cast<Index>(edges.size()); ++e) {
        if (e % steps_between_checks == 0) context.check_interrupt();
        graph.link(edges[e].a, edges[e].b, edges[e].height);
    }
    for (Index row = 0; row < rows; ++row) graph.enqueue(row);
    std::vector<Merge> merges;
    while (static_cast<Index>(merges.size()) < rows - 1) {
        context.check_interrupt();
        merges.push_back(graph.join_nearest());
        ++context.progress.done;
    }
    return merges;
}

}  // namespace brisk::cluster
