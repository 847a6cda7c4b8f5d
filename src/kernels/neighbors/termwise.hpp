// Metrics that no product can bound. Every pair is measured exactly, with a reference in each vector lane.
#pragma once

#include "neighbors/search.hpp"

namespace brisk::neighbors {

// The references that are measured at once.
inline constexpr Index group_size = 16;

// Writes the distance from `query` to each reference of a group, which has a line of `group_size`
// values for each column. Of a distance above `limit`, it may write any value that is above it too.
void measure_group(const Request& request, Span<const double> query, const double* group, double limit,
                   double* distances);

Neighbors search_termwise(Context& context, const Matrix& references, const Matrix& queries, const Request& request);

}  // namespace brisk::neighbors
