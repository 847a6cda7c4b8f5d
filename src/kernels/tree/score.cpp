// The scores that are too long to repeat in every search.
#include "tree/score.hpp"

namespace brisk::tree {
namespace {

// Sums that differ by this share of their size, or less, may differ by rounding alone.
constexpr double rounding_slack = 1e-10;

Lanes x_log_x(Lanes x) { return x * xsimd::log(xsimd::max(x, Lanes(std::numeric_limits<double>::min()))); }

}  // namespace

Lanes half_deviance(Lanes excess) {
    const Lanes least(std::numeric_limits<double>::epsilon() - 1);
    return (1 + excess) * xsimd::log1p(xsimd::max(excess, least)) - excess;
}

// In shares of the node's weight, which keeps the logarithms, and so their rounding, small.
Lanes Scorer::entropy_score(const Lanes* left) const {
    const auto both_sides = [&](Index k) {
        const Lanes zero(0);
        return x_log_x(xsimd::max(left[k] * per_weight_, zero)) +
               x_log_x(xsimd::max((totals_[k] - left[k]) * per_weight_, zero));
    };
    Lanes sum = -outputs_ * both_sides(active_);
    for (Index k = 0; k < active_; ++k) sum += both_sides(k);
    return (sum * (1 / std::log(2.0)) + impurity_) + offset_;
}

// A side of zeros would predict zero, under which any count is impossible. It is forbidden.
Lanes Scorer::poisson_score(const Lanes* left) const {
    const Lanes least(epsilon * weight_);
    const Lanes left_weight = xsimd::max(left[active_], least),
                right_weight = xsimd::max(weight_ - left[active_], least);
    Lanes sum(0);
    Mask<double> are_positive(true);
    for (Index k = 0; k < active_; ++k) {
        const double rate = node_->centre[k] + mean(k);
        if (!(rate > 0)) continue;
        const Lanes moved = excess(k, left[k], left[active_]) * (1 / rate);
        are_positive =
            are_positive & (xsimd::min(left_weight + moved, right_weight - moved) > rounding_slack * weight_);
        sum += rate *
               (left_weight * half_deviance(moved / left_weight) + right_weight * half_deviance(-moved / right_weight));
    }
    return xsimd::select(are_positive, sum * per_weight_ + offset_, Lanes(forbidden));
}

// The last channel is the one target's, or the second class's.
Lanes Scorer::monotonic_score(const Lanes* left, int direction) const {
    const Lanes sum = left[active_ - 1], weight = left[active_];
    return if_monotonic(score(left), sum / weight, (totals_[active_ - 1] - sum) / (weight_ - weight), direction);
}

Lanes Scorer::if_monotonic(Lanes scores, Lanes left_values, Lanes right_values, int direction) const {
    const double centre = classifies_ ? 0 : node_->centre[0];
    const double slack = rounding_slack * (classifies_ ? 1 : std::sqrt(node_->squares * per_weight_));
    const Lanes low = direction > 0 ? left_values : right_values, high = direction > 0 ? right_values : left_values;
    const Mask<double> obeys =
        (low >= node_->lowest - centre - slack) & (low <= high + slack) & (high <= node_->highest - centre + slack);
    return xsimd::select(obeys, scores, Lanes(forbidden));
}

}  // namespace brisk::tree
