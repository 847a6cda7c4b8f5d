// The maps that make a weighted metric an unweighted one, and correlation a cosine.
#pragma once

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"

namespace brisk::neighbors {

// A row's image is (row - centre) * factors. If both are empty, it is the row less its own mean.
struct RowMap {
    Span<const double> centre = {};
    Span<const double> factors = {};

    // Rejects an `x` that is sparse or of another width.
    void require_fits(const Matrix& x) const;

    // Turns rows into their images, each with the same bits whatever rows come with it. Rejects any not finite.
    void apply(Dense<double> rows) const;
};

// The images of all rows of `x`, end to end.
Buffer<double> images(Context& context, const Matrix& x, const RowMap& map);

}  // namespace brisk::neighbors
