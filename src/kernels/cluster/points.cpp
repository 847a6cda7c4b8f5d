#include "cluster/points.hpp"

#include <cmath>
#include <numeric>

#include "core/errors.hpp"

namespace brisk::cluster {
namespace {

// Between these, the squares of a coordinate and of its last digit are in range, and so are sums of them.
constexpr double least_safe = 0x1p-450, greatest_safe = 0x1p450;

// Of the coordinates that are not zero.
struct Magnitudes {
    double least, greatest;
};

// Writes a few rows, less `centre`, as the columns of a panel. Its other columns become zeros.
Magnitudes fill_panel(const Matrix& x, Span<const double> centre, Dense<double> panel) {
    if (x.rows() < panel.cols) std::fill_n(panel.data, panel.rows * panel.cols, 0.0);
    copy_rows(x.visit_dense([](auto form) { return Matrix(form.transposed()); }), Range{0, x.cols()}, panel);
    Batch<double> least(infinity), greatest(0);
    for (Index k = 0; k < panel.rows; ++k) {
        if (!centre.empty()) {
            for (double& value : Span<double>(panel.row(k), x.rows())) value -= centre[k];
        }
        for (Index i = 0; i < panel.cols; i += lanes<double>) {
            const Batch<double> magnitude = abs(load(panel.row(k) + i));
            greatest = max(greatest, magnitude);
            least = min(least, select(magnitude == 0, least, magnitude));
        }
    }
    return {reduce_min(least), reduce_max(greatest)};
}

}  // namespace

Points::Points(Context& context, const Matrix& x, Span<const double> centre)
    : dimensions_(x.cols()), panels_(x.cols(), round_up(x.rows(), width)), rows_(x.rows()) {
    std::iota(rows_.begin(), rows_.end(), 0);
    const Chunks chunks(panel_count(), grain_for(static_cast<double>(dimensions_ * width)));
    std::vector<Magnitudes> found(panel_count());
    parallel_for(context, chunks, [&](Range panels, int) {
        for (Index p = panels.begin; p < panels.end; ++p) {
            found[p] =
                fill_panel(x.row_slice({p * width, std::min((p + 1) * width, size())}), centre, panels_.panel(p));
        }
    });
    double greatest = 0, least = infinity;
    for (const Magnitudes& panel : found) {
        greatest = std::max(greatest, panel.greatest);
        least = std::min(least, panel.least);
    }
    require(std::isfinite(greatest), "Input X holds values so large that their differences are infinite.");
    unit_ = std::ldexp(1.0, std::ilogb(std::max(greatest, least_safe))) / greatest_safe;
    require(unit_ <= 1 || least / unit_ >= least_safe, "Input X holds values so large, up to ", greatest,
            ", that the distances between its other rows would be lost. Remove or clip them.");
    parallel_for(context, chunks, [&, scale = 1 / unit_](Range panels, int) {
        for (double& value : Span<double>(panels_.panel(panels.begin).data, panels.size() * dimensions_ * width))
            value *= scale;
    });
}

void Points::copy(Index slot, double* coordinates) const {
    const double* source = panel(slot / width) + slot % width;
    for (Index k = 0; k < dimensions_; ++k) coordinates[k] = source[k * width];
}

void Points::remove(Index slot, Span<double> values) {
    const Index last = size() - 1;
    for (Index k = 0; k < dimensions_; ++k) panels_(k, slot) = panels_(k, last);
    values[slot] = values[last];
    values[last] = vacant;
    rows_[slot] = rows_[last];
    rows_.pop_back();
}

Chunks Points::slices(Index queries, Index most) const {
    const double vectors = static_cast<double>(queries * (dimensions_ + 4) * tile_vectors);
    return {panel_count(), grain_for(0.25 * vectors), most};
}

}  // namespace brisk::cluster
