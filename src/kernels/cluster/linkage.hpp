// Agglomerative clustering: join the two nearest clusters until one is left.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"

namespace brisk::cluster {

enum class Method { single, complete, average, weighted, ward, centroid, median };
enum class Metric { euclidean, squared_euclidean, manhattan, precomputed, condensed };

// The n - 1 merges of the rows of `x`, in the order made. Each is four numbers: the two clusters, their
// distance and the size of their union. Rows are clusters 0 to n - 1, and merge i makes n + i.
//
// With Metric::precomputed, `x` is a square matrix of distances, of which the upper triangle is read.
// With Metric::condensed it has one row, which holds that triangle's rows end to end.
Buffer<double> linkage(Context& context, const Matrix& x, Method method, Metric metric);

// The same, but two clusters may be joined only if an edge runs between them. The edges, each a pair of
// rows, must connect all rows. The merges come in the order made, in which their heights may fall.
//
// Ward's method measures centroids in `x`. The others go by the `lengths` of the edges alone.
Buffer<double> linkage_along(Context& context, const Matrix& x, Dense<const std::int32_t> edges,
                             Span<const double> lengths, Method method);

}  // namespace brisk::cluster
