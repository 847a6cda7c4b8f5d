#include "ensemble/importances.hpp"

#include <vector>

#include "core/errors.hpp"

namespace brisk::ensemble {

Buffer<double> impurity_decreases(PackView pack, Index columns, bool normalise, Span<const double> factors) {
    require(factors.empty() || factors.size() == pack.size(), "There must be a factor for each tree.");
    Buffer<double> totals(columns, 0);
    std::vector<std::pair<Index, double>> decreases;
    for (Index t = 0; t < pack.size(); ++t) {
        const PackedView tree = pack[t];
        const auto cost = [&](Index node) { return tree.records[node].weight * tree.records[node].impurity; };
        decreases.clear();
        double sum = 0;
        for (Index node = 0; node < tree.links.size(); ++node) {
            const std::int32_t split = tree.links[node];
            if (split < 0) continue;
            const double decrease = std::max(0.0, cost(node) - cost(left_child(split)) - cost(left_child(split) + 1));
            decreases.emplace_back(tree.splits[split].feature, decrease);
            sum += decrease;
        }
        if (sum == 0) continue;
        const double scale = (factors.empty() ? 1 : factors[t]) / (normalise ? sum : tree.records[0].weight);
        for (const auto& [column, decrease] : decreases) {
            require(column < columns, "The ensemble is corrupt: it tests column ", column, " of ", columns, ".");
            totals[column] += scale * decrease;
        }
    }
    return totals;
}

}  // namespace brisk::ensemble
