#include "ensemble/predict.hpp"

#include "core/errors.hpp"
#include "ensemble/route.hpp"

namespace brisk::ensemble {
namespace {

void add_values(PackedView tree, Arrivals arrivals, double factor, bool vote, Dense<double> sums) {
    const Index width = sums.cols, count = arrivals.rows.size();
    const auto code_of = [&](Index i) -> Index { return ~tree.links[arrivals.leaves[i]]; };
    if (width == 1) {
        for (Index i = 0; i < count; ++i) *sums.row(arrivals.rows[i]) += factor * tree.values[code_of(i) - 1];
        return;
    }
    for (Index i = 0; i < count; ++i) {
        double* sum = sums.row(arrivals.rows[i]);
        const Index code = code_of(i);
        if (code < width) {
            sum[code] += factor;
        } else if (const double* value = &tree.values[(code - width) * width]; vote) {
            sum[std::max_element(value, value + width) - value] += factor;
        } else {
            for (Index k = 0; k < width; ++k) sum[k] += factor * value[k];
        }
    }
}

}  // namespace

void add_predictions(Context& context, const Matrix& x, PackView pack, const Combination& how, Span<double> sums) {
    const Index width = sums.size() / x.rows();
    require(how.trees.begin >= 0 && how.trees.size() >= 0 && how.trees.end <= pack.size() &&
                (how.factors.empty() || how.factors.size() == pack.size()) && width > 0 && width % pack.width == 0,
            "The ensemble is corrupt: its trees, their weights and its outputs do not fit together.");
    const Routing routing{how.trees, how.skipped, width * Index{sizeof(double)}};
    route_all(context, x, pack, routing, [&](Index t, Index first_row, Arrivals arrivals) {
        const Dense<double> part{&sums[first_row * width + t * pack.width % width], 0, pack.width, width};
        add_values(pack[t], arrivals, how.factors.empty() ? 1 : how.factors[t], how.vote, part);
    });
}

}  // namespace brisk::ensemble
