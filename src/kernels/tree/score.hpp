// The criteria, for a vector of candidate splits at a time.
//
// Let the left side have weight l and sum L_k in channel k, the right side r and R_k, and the node
// weight w and mean m_k. A split lowers the impurity by
//
//     squared error:  sum_k (L_k - l m_k)^2 / (l r)
//     entropy:        H + (sum_k (f(L_k) + f(R_k)) - f(l) - f(r)) / (w ln 2),  where f(x) = x ln x
//     Poisson:        sum_k m_k (l g(L_k / (l m_k)) + r g(R_k / (r m_k))) / w,  where g(x) = x ln x - x + 1
//
// or by the mean of that over several targets or outputs. Absolute error has no such sums: see medians.hpp.
//
// A score is that gain plus an offset far above the impurity. The addition rounds away the gain's
// last digits, so that splits which differ only in the order of their sums have equal scores.
#pragma once

#include <cmath>
#include <cstring>

#include "core/simd.hpp"
#include "tree/node.hpp"

namespace brisk::tree {

using Lanes = Batch<double>;

// The score of a split that leaves enough rows on both sides, but breaks another rule. Unlike
// `no_score`, it does not show that a column is of no use further down.
inline constexpr double forbidden = std::numeric_limits<double>::lowest();

// g(1 + excess), with few digits lost where the excess is small.
Lanes half_deviance(Lanes excess);

// Scores a node's candidates. `left` holds their left sides' sums, in the order of the node's totals.
class Scorer {
  public:
    Scorer(const Problem& problem, const Node& node)
        : node_(&node), totals_(node.totals.data()), active_(node.active_count()), first_classes_(node.first_classes),
          classifies_(problem.classifies()), counts_rows_(problem.counts_rows), criterion_(problem.options.criterion),
          outputs_(static_cast<double>(classifies_ ? problem.targets.outputs : active_)), weight_(node.weight()),
          per_weight_(1 / weight_), least_product_(epsilon * weight_ * weight_) {
        // Two classes differ from their means by the same amount, so the first speaks for both.
        terms_ = classifies_ && active_ == 2 ? 1 : active_;
        unit_ = (terms_ < active_ && is_squared_error() ? 2 : 1) / outputs_;
        impurity_ = node.impurity / unit_;
        offset_ = power_of_two_below(impurity_) * (1.5 * (1 << 17));

        min_rows_ = problem.min_leaf_rows();
        max_rows_ = node.rows() - min_rows_;
        min_weight_ = counts_rows_ ? problem.min_leaf_weight() : std::max(problem.min_leaf_weight(), min_rows_);
        if (min_weight_ == 0) min_weight_ = no_score;  // a light side's weight may round below zero
    }

    // Whether candidates lie along one axis, as those of two classes or of one target do.
    bool has_one_term() const { return terms_ == 1; }
    double perfect_score() const { return offset_ + impurity_; }
    // The fall in the node's weight times its impurity.
    double gain(double score) const { return std::max(score - offset_, 0.0) * unit_ * weight_; }

    // Leaves some rows out of those that can make up a side's least number.
    void discount_rows(double rows) { max_rows_ -= rows; }
    Mask<double> leaves_enough_rows(Lanes left_rows) const { return left_rows <= max_rows_; }

    // Sets the weight, where that is not a tallied channel.
    XSIMD_INLINE void complete(Lanes* left) const {
        if (!classifies_) return;
        Lanes weight = left[0];
        for (Index k = 1; k < first_classes_; ++k) weight += left[k];
        left[active_] = weight;
    }

    XSIMD_INLINE Mask<double> allows(Lanes weight, Lanes rows) const {
        const Mask<double> heavy_enough = xsimd::min(weight, weight_ - weight) >= min_weight_;
        return counts_rows_ ? heavy_enough & (rows >= min_rows_) & (rows <= max_rows_) : heavy_enough;
    }
    XSIMD_INLINE Mask<double> allows(const Lanes* left) const { return allows(left[active_], left[active_ + 1]); }

    XSIMD_INLINE Lanes score(const Lanes* left) const {
        if (!is_squared_error()) return criterion_ == Criterion::entropy ? entropy_score(left) : poisson_score(left);
        Lanes squares(0);
        for (Index k = 0; k < terms_; ++k) squares += square(excess(k, left[k], left[active_]));
        return squared_error_score(squares, left[active_]);
    }

    // The same in a column whose `direction` may be constrained.
    XSIMD_INLINE Lanes score(const Lanes* left, int direction) const {
        return direction == 0 ? score(left) : monotonic_score(left, direction);
    }

    // From the sum of both sides' weighted absolute errors.
    Lanes score_of_errors(Lanes errors) const { return (impurity_ - errors * per_weight_) + offset_; }

    // Forbids the candidates whose sides' values, less the node's centre, are out of order or of bounds.
    Lanes if_monotonic(Lanes scores, Lanes left_values, Lanes right_values, int direction) const;

    // The score for squared error with one term, from sums held in registers.
    bool is_simple() const { return is_squared_error() && terms_ == 1; }
    XSIMD_INLINE Lanes simple_score(Lanes sum, Lanes weight) const {
        return squared_error_score(square(excess(0, sum, weight)), weight);
    }

    bool can_bound() const { return is_squared_error(); }
    double mean(Index k) const { return totals_[k] * per_weight_; }

    // The weighted squared distances from the node's mean of rows with these weights of classes.
    XSIMD_INLINE Lanes class_spread(const Lanes* sums) const {
        Lanes spread(0);
        for (Index k = 0; k < terms_; ++k) spread += sums[k] * (1 - 2 * mean(k)) + sums[active_] * (mean(k) * mean(k));
        return spread;
    }

    // A score that no split in a bucket exceeds, from its sums, the running sums through it, and its spread.
    XSIMD_INLINE Lanes bound(const Lanes* own, const Lanes* through, Lanes spread) const {
        if (classifies_ && terms_ == 1) return two_class_bound(own, through);
        const Lanes before = through[active_] - own[active_];
        Lanes below(0), above(0);
        for (Index k = 0; k < terms_; ++k) {
            below += square(excess(k, through[k] - own[k], before));
            above += square(excess(k, through[k], through[active_]));
        }
        const Lanes least(epsilon * weight_), left = xsimd::max(before, least),
                                              right = xsimd::max(weight_ - through[active_], least);
        return ((below * right + above * left) / (left * right) + spread) * per_weight_ +
               (offset_ + bound_margin * impurity_);
    }

    // A tighter one for two classes: at best, the bucket has all of one class before the other.
    XSIMD_INLINE Lanes two_class_bound(const Lanes* own, const Lanes* through) const {
        return xsimd::max(simple_score(through[0], through[2] - own[1]),
                          simple_score(through[0] - own[0], through[2] - own[0])) +
               bound_margin * impurity_;
    }

  private:
    // Far more than the rounding of a bound, and too little to loosen it.
    static constexpr double bound_margin = 1e-8;
    static constexpr double epsilon = std::numeric_limits<double>::epsilon();

    static double power_of_two_below(double value) {
        std::uint64_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        bits &= 0x7ff0000000000000;
        std::memcpy(&value, &bits, sizeof bits);
        return value;
    }

    static XSIMD_INLINE Lanes square(Lanes x) { return x * x; }

    bool is_squared_error() const { return criterion_ == Criterion::squared_error; }
    XSIMD_INLINE Lanes excess(Index k, Lanes sum, Lanes weight) const { return sum - weight * mean(k); }

    XSIMD_INLINE Lanes squared_error_score(Lanes squares, Lanes weight) const {
        return squares / xsimd::max(weight * (weight_ - weight), Lanes(least_product_)) + offset_;
    }

    Lanes entropy_score(const Lanes* left) const;
    Lanes poisson_score(const Lanes* left) const;
    Lanes monotonic_score(const Lanes* left, int direction) const;

    const Node* node_;
    const double* totals_;
    Index active_, first_classes_, terms_;
    bool classifies_, counts_rows_;
    Criterion criterion_;
    double outputs_, weight_, per_weight_, least_product_;
    double unit_, impurity_, offset_;
    double min_rows_, max_rows_, min_weight_;
};

// The best of some numbered candidates, which are offered in rising order. The lowest wins a tie.
class Leader {
  public:
    XSIMD_INLINE void offer(Lanes scores, Mask<double> allowed, Lanes numbers) {
        const Mask<double> better = allowed & (scores > scores_);
        scores_ = xsimd::select(better, scores, scores_);
        numbers_ = xsimd::select(better, numbers, numbers_);
    }

    bool reaches(double score) const { return xsimd::any((scores_ >= score) & (scores_ > no_score)); }
    double score() const { return xsimd::reduce_max(scores_); }
    Index number() const {
        return static_cast<Index>(xsimd::reduce_min(xsimd::select(scores_ == score(), numbers_, Lanes(-no_score))));
    }

  private:
    Lanes scores_ = Lanes(no_score);
    Lanes numbers_ = Lanes(0);
};

}  // namespace brisk::tree
