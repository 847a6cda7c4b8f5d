// A shrinking set of points, laid out so that each lane of a vector measures the distance to one.
//
// Distances are sums over differences of coordinates, never over products, so nothing cancels.
#pragma once

#include <limits>
#include <vector>

#include "cluster/linkage.hpp"
#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "linalg/panels.hpp"

namespace brisk::cluster {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

// Fills the slots past the last point in arrays of one value a point. No comparison picks it.
inline constexpr double vacant = std::numeric_limits<double>::quiet_NaN();

struct Nearest {
    Index index = -1;
    double distance = infinity;

    // Of equals, the first that is offered stays.
    void offer(Nearest other) {
        if (other.distance < distance) *this = other;
    }

    // Offers the indices from `first` on, but for `excluded`.
    XSIMD_INLINE void offer(Index first, Batch<double> distances, Index excluded = -1) {
        for (auto nearer = (distances < distance).mask(); nearer != 0; nearer &= nearer - 1) {
            const int lane = lowest_bit(nearer);
            if (first + lane != excluded) offer({first + lane, distances.get(lane)});
        }
    }
};

class Points {
  public:
    static constexpr Index width = panel_width<double>;

    // The rows of `x`, less `centre` unless that is empty, and divided by `unit()`.
    Points(Context& context, const Matrix& x, Span<const double> centre = {});

    Index size() const { return static_cast<Index>(rows_.size()); }
    Index dimensions() const { return dimensions_; }
    Index panel_count() const { return ceil_div(size(), width); }

    // A power of two that makes the coordinates as large as their squares allow, so that small ones keep theirs.
    double unit() const { return unit_; }

    // The row of `x` that a slot holds.
    Index row(Index slot) const { return rows_[slot]; }

    double& operator()(Index slot, Index k) { return panels_(k, slot); }
    void copy(Index slot, double* coordinates) const;

    // Moves the last point into `slot`, and its value likewise in `values`.
    void remove(Index slot, Span<double> values);

    // The panels, cut into at most `most` tasks for a sweep with so many queries.
    Chunks slices(Index queries, Index most = Chunks::default_most) const;

    // Calls visit(query, slot, sums) for each row of `queries` and each vector of slots in the
    // panels, in rising order of slot. The sums are of absolute or else of squared differences.
    template <class Visit>
    void sweep(Dense<const double> queries, Range panels, Metric metric, Visit visit) const {
        if (metric == Metric::manhattan) {
            sweep(queries, panels, [](V d, V sum) { return sum + xsimd::abs(d); }, visit);
        } else {
            sweep(queries, panels, [](V d, V sum) { return xsimd::fma(d, d, sum); }, visit);
        }
    }

  private:
    using V = Batch<double>;

    // A tile's sums take half the registers, which leaves room for the differences.
    static constexpr int tile_queries = 4;

    template <class Add, class Visit>
    void sweep(Dense<const double> queries, Range panels, Add add, Visit& visit) const {
        for (Index p = panels.begin; p < panels.end; ++p) {
            Index q = 0;
            for (; q + tile_queries <= queries.rows; q += tile_queries) tile<tile_queries>(queries, q, p, add, visit);
            for (; q < queries.rows; ++q) tile<1>(queries, q, p, add, visit);
        }
    }

    template <int Height, class Add, class Visit>
    void tile(Dense<const double> queries, Index first, Index p, Add add, Visit& visit) const {
        V sums[Height * tile_vectors];
        for (V& sum : sums) sum = V(0);
        const double* coordinates = panel(p);
        for (Index k = 0; k < dimensions_; ++k, coordinates += width) {
            for (int q = 0; q < Height; ++q) {
                const V query(queries.row(first + q)[k]);
                for (int v = 0; v < tile_vectors; ++v) {
                    V& sum = sums[q * tile_vectors + v];
                    sum = add(load(coordinates + v * lanes<double>) - query, sum);
                }
            }
        }
        // Indexing the sums in a loop that is not unrolled would keep them out of registers above.
        double finished[Height * width];
        for (int i = 0; i < Height * tile_vectors; ++i) store(finished + i * lanes<double>, sums[i]);
        for (Index q = 0; q < Height; ++q) {
            for (Index j = 0; j < width; j += lanes<double>) {
                visit(first + q, p * width + j, load(finished + q * width + j));
            }
        }
    }

    const double* panel(Index p) const { return panels_.view().data + p * dimensions_ * width; }

    Index dimensions_;
    Panels<double> panels_;
    std::vector<Index> rows_;
    double unit_ = 1;
};

}  // namespace brisk::cluster
