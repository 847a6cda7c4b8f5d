// The weights of a group of models, kept so that a step costs only as much as its row has entries.
//
// L2 decay: the weights are `scale` times the stored values, so shrinking them all is one product.
// Averaging: the sum of the weights over the counted steps is `scales` times the stored values,
//     less `lag`, where `scales` is the sum of the scale over those steps.
// L1: each weight is owed the penalty of all steps so far, and pays when a row next reads it. It
//     stops at zero and owes the rest (Tsuruoka, Tsujii and Ananiadou, 2009).
//
// Under a `Scaling` each column decays at a rate of its own, so the decay is instead saved up and
// applied now and then, by `settle`.
#pragma once

#include <algorithm>

#include "core/buffer.hpp"
#include "sgd/lanes.hpp"

namespace brisk::sgd {

template <class V>
class Weights {
  public:
    // Everything starts at zero. Empty `units` are all 1.
    Weights(Index features, Span<const double> units, bool has_l1, bool averages)
        : features_(features), units_(units), values_(features * width<V>, 0), paid_(has_l1 ? values_.size() : 0, 0),
          lag_(averages ? values_.size() : 0, 0) {}

    // Before any step: gives the models their weights, a row each, and `count` earlier steps whose mean is `means`.
    void set(Dense<const double> weights, Dense<const double> means, double count) {
        copy_rows(weights.transposed(), Range{0, features_}, by_feature(values_, weights.rows));
        if (count <= 0) return;
        copy_rows(means.transposed(), Range{0, features_}, by_feature(lag_, means.rows));
        for (double& lag : lag_) lag *= -count;
    }

    // After `settle`: some models' weights, and their mean over `count` steps if there were any.
    void get(Range models, Dense<double> weights, Dense<double> means, double count) {
        const auto write_scaled = [&](Buffer<double>& from, Dense<double> to, V factors) {
            for (Index j = 0; j < features_; j += features_together) {
                const Index end = std::min(j + features_together, features_);
                for (Index m = models.begin; m < models.end; ++m) {
                    const double factor = lane(factors, m);
                    for (Index k = j; k < end; ++k) to(m, k) = factor * from[k * width<V> + m];
                }
            }
        };
        write_scaled(values_, weights, scale_);
        if (count > 0) write_scaled(lag_, means, V(-1 / count));
    }

    template <class Row>
    V dot(const Row& row) {
        if (!paid_.empty()) for_each_entry<V>(row, [this](Index j, auto x) { pay_l1<decltype(x)>(j); });
        const double* values = values_.data();
        return scale_ * sum_over_entries<V>(
                            row, [values](Index j, auto x) { return x * read<decltype(x)>(values + j * width<V>); });
    }

    // Adds `amount` times the row.
    template <class Row>
    void add(const Row& row, V amount) {
        const V change = amount / scale_;
        add_to(values_.data(), row, change);
        if (!lag_.empty()) add_to(lag_.data(), row, change * scales_);
    }

    // One step's penalties, each times the step's rate.
    void penalise(V l1, V l2) {
        owed_ += l1;
        if (!units_.empty()) {
            saved_decay_ += l2;
            return;
        }
        scale_ *= xsimd::max(1.0 - l2, V(0));
        if (any_lane(scale_ < V(least_scale))) rescale();
    }

    void count_in_average() { scales_ += scale_; }

    // Brings every weight up to date, but for the scale if there is nothing else to apply.
    void settle() {
        if (!(lag_.empty() && paid_.empty() && units_.empty())) rescale();
    }

    // After `settle`.
    V penalty(double l1, double l2) const {
        return sum_over_entries<V>(any_row(), [&](Index j, auto x) {
            using U = decltype(x);
            const U size = xsimd::abs(U(scale_) * read<U>(&values_[j * width<V>])) * unit_at<U>(j);
            return size * (l1 + l2 / 2 * size);
        });
    }

  private:
    // The average is a difference of terms as large as 1 / scale, so this costs it six digits.
    static constexpr double least_scale = 1e-6;

    // Applies all that is owed, and makes the scale 1.
    void rescale() {
        for_each_feature([this](Index j, auto unit) {
            using U = decltype(unit);
            const Index at = j * width<V>;
            U value = read<U>(&values_[at]);
            if (!lag_.empty()) write(&lag_[at], read<U>(&lag_[at]) - U(scales_) * value);
            value *= units_.empty() ? U(scale_) : 1.0 / (1.0 + U(saved_decay_) * unit * unit);
            write(&values_[at], value);
        });
        scale_ = V(1);
        scales_ = saved_decay_ = V(0);
        if (!paid_.empty()) for_each_feature([this](Index j, auto unit) { pay_l1<decltype(unit)>(j); });
    }

    // Their weights stay in the first-level cache while each model's are picked out.
    static constexpr Index features_together = 256;

    Dense<double> by_feature(Buffer<double>& values, Index models) {
        return {values.data(), features_, models, width<V>, 1};
    }

    template <class Row>
    static void add_to(double* target, const Row& row, V factor) {
        for_each_entry<V>(row, [=](Index j, auto x) {
            using U = decltype(x);
            write(target + j * width<V>, read<U>(target + j * width<V>) + U(factor) * x);
        });
    }

    template <class U>
    U unit_at(Index j) const {
        if (units_.empty()) return U(1);
        return width<V> == 1 ? read<U>(&units_[j]) : U(units_[j]);
    }

    // A row with every column, for loops that do not look at its values.
    DenseRow any_row() const { return {values_.data(), features_}; }

    // Calls body(column, unit) as `for_each_entry` would on a dense row of the units.
    template <class Body>
    void for_each_feature(Body body) {
        for_each_entry<V>(any_row(), [&](Index j, auto x) { body(j, unit_at<decltype(x)>(j)); });
    }

    template <class U>
    void pay_l1(Index j) {
        const Index at = j * width<V>;
        const U zero(0), old = read<U>(&values_[at]), weight = U(scale_) * old;
        const U owed = U(owed_) * unit_at<U>(j), paid = read<U>(&paid_[at]), inverse(1.0 / scale_);
        const U from_above = xsimd::max(weight - (owed + paid), zero);
        const U from_below = xsimd::min(weight + (owed - paid), zero);
        const U result = xsimd::select(weight > zero, from_above, xsimd::select(weight < zero, from_below, zero));
        write(&paid_[at], paid + (result - weight));
        write(&values_[at], result * inverse);
        if (!lag_.empty()) write(&lag_[at], read<U>(&lag_[at]) + U(scales_) * (result * inverse - old));
    }

    Index features_;
    Span<const double> units_;

    // In each, the models' entries for one feature lie side by side.
    Buffer<double> values_;
    Buffer<double> paid_;  // the sum of the changes that L1 has made
    Buffer<double> lag_;

    V scale_{1.0}, scales_{0.0}, owed_{0.0}, saved_decay_{0.0};
};

}  // namespace brisk::sgd
