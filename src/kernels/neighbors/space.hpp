// Distances between query rows and reference rows: quick bounds in bulk, exact values for a few.
//
// Bounds are of the *key*, which rises with the distance: the squared Euclidean distance, of unit
// rows under the cosine metric, or the Manhattan distance. Rows are first scaled by a power of two
// that brings a typical one near 1, so that float32 holds the keys whatever the data's units.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "core/simd.hpp"
#include "linalg/product.hpp"
#include "neighbors/selection.hpp"

namespace brisk::neighbors {

using Rows = Span<const std::int32_t>;

// The bounds of this many queries for one strip stay in the first-level cache.
inline constexpr Index most_bounded_queries = Block<float>::most_rows;

// So few queries measure every reference sooner than a strip can be laid out for bounds.
inline constexpr Index most_unbounded_queries = 4;

// The dense queries that go through the references together: enough to repay bringing a strip into cache.
inline constexpr Index most_dense_block = 4 * most_bounded_queries;

inline bool has_bounds(Metric metric) {
    return metric == Metric::euclidean || metric == Metric::cosine || metric == Metric::manhattan;
}

// A bit for each of a strip's first `count` bounds that is below `limit`.
inline std::uint64_t bounds_below(const float* bounds, Index count, float limit) {
    std::uint64_t bits = 0;
    for (Index j = 0; j < strip_width; j += lanes<float>) bits |= (load(bounds + j) < limit).mask() << j;
    return bits & ~std::uint64_t{0} >> (strip_width - count);
}

// A float32 a little above `key`.
inline float just_above(double key) {
    if (!(key < std::numeric_limits<float>::max() / 2)) return std::numeric_limits<float>::infinity();
    return static_cast<float>(key) * (1 + 0x1p-22f) + std::numeric_limits<float>::min();
}

// How far below the key its lower bound may be: key <= bound * factor + offset.
struct Slack {
    float factor = 1;
    float offset = 0;
};

// One thread's access to a space. Queries are known by their position in the last `set_queries`.
class Scanner {
  public:
    virtual ~Scanner() = default;

    virtual void set_queries(const Matrix& queries, Rows rows) = 0;
    virtual void set_strip(Index strip) = 0;

    // Writes `strip_width` lower bounds for each query. Those past the strip's end mean nothing.
    virtual void bound(Rows queries, float* bounds) = 0;
    virtual Slack slack(Index query) const = 0;

    // Writes the exact distance of each of some references.
    virtual void measure(Index query, Rows references, double* distances) = 0;
};

// References laid out in strips. The caller keeps the matrix and the strips alive.
class Space {
  public:
    Space(Metric metric, Span<const Rows> strips) : metric_(metric), strips_(strips) {}
    virtual ~Space() = default;

    virtual std::unique_ptr<Scanner> scanner() const = 0;

    Rows strip(Index number) const { return strips_[number]; }

    double key(double distance) const {
        const double scaled = distance * scale_;
        return metric_ == Metric::manhattan ? scaled : scaled * (metric_ == Metric::cosine ? 2 * scale_ : scaled);
    }

    // The distance of two rows with this key. If that has overflowed or underflowed, it is summed afresh
    // without squares, from each difference that for_each_difference(add) passes to `add`.
    template <class Differences>
    double distance(double key, Differences for_each_difference) const {
        if (0x1p-900 < key && key < std::numeric_limits<double>::infinity()) {
            if (metric_ == Metric::cosine) return key * unit_ * unit_ / 2;
            return (metric_ == Metric::euclidean ? std::sqrt(key) : key) * unit_;
        }
        double length = 0;
        for_each_difference([&](double step) {
            if (step != 0) length = metric_ == Metric::manhattan ? length + std::abs(step) : std::hypot(length, step);
        });
        return metric_ == Metric::cosine ? length * length / 2 : length;
    }

  protected:
    // Sets the scale from the greatest magnitude in each of a sample of rows.
    void choose_scale(std::vector<double> magnitudes);

    const Metric metric_;
    const Span<const Rows> strips_;
    double scale_ = 1;
    double unit_ = 1;  // its inverse
};

// `queries` is how many will be asked, which decides how much preparation pays. NaN and infinity in the
// references are rejected, here or when a scanner meets them.
std::unique_ptr<Space> make_space(Context& context, const Matrix& references, const Request& request,
                                  Span<const Rows> strips, Index queries);
std::unique_ptr<Space> dense_space(Context& context, const Matrix& references, const Request& request,
                                   Span<const Rows> strips, Index queries);
std::unique_ptr<Space> sparse_space(const Matrix& references, Metric metric, Span<const Rows> strips);

// `count` row numbers spread evenly over `rows`, or all of them if they are fewer.
std::vector<std::int32_t> spread_rows(Index rows, Index count);

inline std::vector<std::int32_t> all_rows(Index rows) { return spread_rows(rows, rows); }

// Enough rows for a median to be typical.
inline constexpr Index sample_rows = 63;

double greatest_magnitude(Span<const double> values);

// Scales to unit length. Returns false if all are zero.
bool normalise(Span<double> values);

// Scaled coordinates that are fit for float32. Clamping keeps sums of squares finite, moves no two rows
// apart, and leaves NaN as it is.
template <class V>
V clamped(V coordinates) {
    const V greatest(0x1p48);
    return xsimd::select(coordinates > greatest, greatest,
                         xsimd::select(coordinates < -greatest, -greatest, coordinates));
}

// Under any metric, a clamped row is at least this far from an ordinary one.
inline constexpr float least_clamped_key = 0x1p46f;

// A key made in float32 from `terms` products is wrong by at most this share of the two rows' own
// keys, their distances from the origin. Bounds are made low by that much.
inline float rounding_share(Index terms) {
    return std::min(static_cast<float>(terms + 8) * std::numeric_limits<float>::epsilon(), 0.125f);
}

// A bound is low by at most 2 share (|q| + |x|), and in keys |x| <= 2 |q| + 2 |q - x|.
inline Slack slack_for(float share, float query_key) {
    const float factor = 1 / (1 - 4 * share);
    return {factor, 8 * share * query_key * factor};
}

}  // namespace brisk::neighbors
