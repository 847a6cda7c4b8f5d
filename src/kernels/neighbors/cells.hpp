// Rows divided among the cells of a k-means clustering, with the cells in which each should look
// for its neighbours: the inverted file of Sivic and Zisserman.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"
#include "neighbors/search.hpp"

namespace brisk::neighbors {

struct Cells {
    std::vector<std::vector<std::int32_t>> members;
    Index probes = 0;
    Buffer<std::int32_t> probed;  // for each row, the `probes` cells with the nearest centres, its own first
};

// A few rows and their true neighbours, from which to learn how many cells a row must probe.
struct Trial {
    std::vector<std::int32_t> rows;
    Index k;
    Neighbors found;
};

// Returns nothing if rows would have to probe so many of the cells that an exact search is as quick.
std::optional<Cells> divide_into_cells(Context& context, const Matrix& guide, const Trial& trial);

// Row numbers that no period in the order of the rows can bias, and the same ones every time.
std::vector<std::int32_t> random_rows(Index rows, Index count);

}  // namespace brisk::neighbors
