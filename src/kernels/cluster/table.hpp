// A matrix of distances between clusters, kept by the updates of Lance and Williams.
//
// A merge changes one row and one column. Writing the column would miss the cache once for each
// element, so merges are logged instead, and a row replays those it has missed when it is next read.
#pragma once

#include <vector>

#include "cluster/lazy_rows.hpp"
#include "cluster/points.hpp"

namespace brisk::cluster {

// Cluster `a` was joined to `b`, whose name the union keeps.
struct Step {
    Index a, b;
    double share_a, share_b;  // of the union's size
    double size, height;
};

// `update(step, to_a, to_b, size)` is the distance from the union to a cluster of that size. It is
// called with numbers and with vectors. Distances to oneself and to clusters that are gone are
// infinite.
template <class Update>
class Table {
  public:
    Table(LazyRows& distances, Update update)
        : distances_(distances), update_(update), sizes_(padded<double>(distances.size()), 1),
          replayed_(distances.size(), 0) {}

    bool is_gone(Index i) const { return sizes_[i] == 0; }

    double* row(Index i) {
        double* const values = distances_[i];
        const Span<const Step> missed = Span<const Step>(log_).slice({replayed_[i], static_cast<Index>(log_.size())});
        // Streaming the row in is quicker than missing most of its lines in random order.
        constexpr Index line = cache_line / sizeof(double);
        if (4 * missed.size() * line > sizes_.size()) {
            for (Index j = 0; j < sizes_.size(); j += line) prefetch(values + j);
        }
        const double size = sizes_[i];
        for (const Step& step : missed) {
            values[step.b] = update_(step, values[step.a], values[step.b], size);
            values[step.a] = infinity;
        }
        replayed_[i] += missed.size();
        return values;
    }

    // The first of the nearest, unless `best` is as near.
    Nearest nearest(Index i, Nearest best) {
        const double* values = row(i);
        for (Index j = 0; j < sizes_.size(); j += lanes<double>) best.offer(j, load(values + j));
        return best;
    }

    void join(Index a, Index b, double height) {
        const double size = sizes_[a] + sizes_[b];
        const Step step{a, b, sizes_[a] / size, sizes_[b] / size, size, height};
        const double* const from_a = row(a);
        double* const united = row(b);
        for (Index j = 0; j < sizes_.size(); j += lanes<double>) {
            store(united + j, update_(step, load(from_a + j), load(united + j), load(&sizes_[j])));
        }
        united[a] = united[b] = infinity;
        distances_.release(a);
        sizes_[a] = 0;
        sizes_[b] = size;
        log_.push_back(step);
        ++replayed_[b];
    }

  private:
    LazyRows& distances_;
    Update update_;
    Buffer<double> sizes_;
    std::vector<Step> log_;
    std::vector<Index> replayed_;  // how much of the log each row has seen
};

}  // namespace brisk::cluster
