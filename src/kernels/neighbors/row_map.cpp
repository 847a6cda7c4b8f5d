#include "neighbors/row_map.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/simd.hpp"

namespace brisk::neighbors {
namespace {

// Rows that are copied together, and are still in cache when they are mapped.
constexpr Index block_rows = 16;

// Taken from the first value, so that a constant row has exactly that mean.
double mean(Span<const double> row) {
    const double first = row[0];
    Batch<double> sums(0);
    Index j = 0;
    for (; j + lanes<double> <= row.size(); j += lanes<double>) sums += load(&row[j]) - first;
    double sum = reduce_add(sums);
    for (; j < row.size(); ++j) sum += row[j] - first;
    return first + sum / static_cast<double>(row.size());
}

}  // namespace

void RowMap::require_fits(const Matrix& x) const {
    require(!x.is_sparse() && x.cols() > 0 && factors.size() == centre.size() &&
                (centre.empty() || centre.size() == x.cols()),
            "The metric's weights do not fit X, which must be dense.");
}

void RowMap::apply(Dense<double> rows) const {
    Index spoilt = 0;
    for (Index i = 0; i < rows.rows; ++i) {
        double* const row = rows.row(i);
        const auto replace_by = [&](auto image) {
            for (Index j = 0; j < rows.cols; ++j) {
                const double value = row[j] = image(j);
                spoilt |= value - value != 0;
            }
        };
        if (centre.empty()) {
            replace_by([row, own = mean({row, rows.cols})](Index j) { return row[j] - own; });
        } else {
            replace_by([&](Index j) { return (row[j] - centre[j]) * factors[j]; });
        }
    }
    require(spoilt == 0, "Input X holds NaN, infinity or values too large for this metric.");
}

Buffer<double> images(Context& context, const Matrix& x, const RowMap& map) {
    map.require_fits(x);
    Buffer<double> values(x.rows() * x.cols());
    const Dense<double> out = row_major(values.data(), x.rows(), x.cols());
    parallel_for(context, Chunks(x.rows(), grain_for(static_cast<double>(x.cols()))), [&](Range chunk, int) {
        for (Index first = chunk.begin; first < chunk.end; first += block_rows) {
            const Range rows{first, std::min(first + block_rows, chunk.end)};
            copy_rows(x, rows, out.row_slice(rows));
            map.apply(out.row_slice(rows));
        }
    });
    return values;
}

}  // namespace brisk::neighbors
