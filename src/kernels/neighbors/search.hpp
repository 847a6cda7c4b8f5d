// The rows that are nearest to other rows: so many of them, or all within a radius.
#pragma once

#include <cstdint>
#include <limits>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/matrix.hpp"
#include "neighbors/row_map.hpp"

namespace brisk::neighbors {

enum class Metric {
    // Of dense or sparse rows. Under `cosine`, a row of zeros is at 0 from another and at 1 from all the rest.
    euclidean,
    cosine,
    manhattan,
    // The queries are rows of distances to the references. Only the stored entries of a sparse one count.
    precomputed,
    // Of dense rows; see termwise.cpp.
    chebyshev,
    minkowski,
    hamming,
    canberra,
    bray_curtis,
    nan_euclidean,
    jaccard,
    dice,
    rogers_tanimoto,
    russell_rao,
    sokal_sneath,
    yule,
};

// Whether query i is reference i, which is then not its own neighbour.
enum class Self { included, excluded };

struct Request {
    static constexpr Index all = -1;

    Metric metric = Metric::euclidean;
    Index k = all;
    Self self = Self::included;
    double power = 2;               // of `minkowski`
    Span<const double> radii = {};  // if k is `all`: one for each query, or one for all
    const RowMap* map = nullptr;    // if set, the references stand for their images, and the queries are images

    bool by_radius() const { return k == all; }
    double radius(Index query) const {
        return by_radius() ? radii[radii.size() == 1 ? 0 : query] : std::numeric_limits<double>::infinity();
    }
};

// Each query's row numbers and their distances, in order of distance and then of number. A query that
// has fewer than k precomputed distances is filled up with row -1 at an infinite distance.
struct Neighbors {
    Buffer<std::int32_t> rows;
    Buffer<double> distances;
    Buffer<Index> starts;  // by radius, where each query's begin, and where the last one's end
};

// Exact. `tree` is empty, or what `plant_tree` made of the references. Without it, the time is
// proportional to queries times references. Sparse references need sparse queries.
Neighbors search(Context& context, const Matrix& references, Span<const double> tree, const Matrix& queries,
                 const Request& request);

// The neighbours of each row of `x` among the others, in time proportional to n^1.5 at most. Only
// rows that are near in `guide` are compared: that is `x` itself, or its image in a few dense
// columns. The distances are exact, but a true neighbour may be missed: about 1 in 200, or
// more if the guide has too little structure to find them among some 30,000 candidates a row.
Neighbors nearest_approximately(Context& context, const Matrix& x, const Matrix& guide, Index k, Metric metric);

inline void require_searchable(Index references, const Request& request) {
    constexpr Index most_rows = std::numeric_limits<std::int32_t>::max();
    const Index candidates = references - (request.self == Self::excluded);
    require(references <= most_rows, "Neighbours can be found among at most ", most_rows, " rows, not ", references,
            ".");
    require(request.by_radius() || (1 <= request.k && request.k <= candidates), "Cannot find ", request.k,
            " neighbours among ", candidates, " rows.");
}

}  // namespace brisk::neighbors
