// A group of models, one a lane, that take their steps together. No lane affects another.
#pragma once

#include <algorithm>

#include "sgd/losses.hpp"
#include "sgd/weights.hpp"

namespace brisk::sgd {

template <class V>
class Group {
  public:
    // Takes up some of the models, at most width<V>.
    Group(const Problem& problem, const Options& options, Range models, Models current, Models average)
        : problem_(problem), options_(options), models_(models), step_(options.first_step),
          weights_(problem.x.cols(), problem.scaling.unit, options.l1 > 0, !average.intercepts.empty()) {
        double intercepts[width<V>] = {}, sums[width<V>] = {}, own_weights[width<V>] = {}, labels[width<V>];
        for (Index k = 0; k < width<V>; ++k) labels[k] = static_cast<double>(models.begin + k);
        for (Index m = models.begin, k = 0; m < models.end; ++m, ++k) {
            intercepts[k] = current.intercepts[m];
            if (steps_averaged() > 0) sums[k] = steps_averaged() * average.intercepts[m];
            if (!problem.labels.empty()) own_weights[k] = problem.own_class_weights[m];
        }
        weights_.set(rows_of(current), rows_of(average), steps_averaged());
        intercept_ = read<V>(intercepts);
        intercept_sum_ = read<V>(sums);
        own_class_weight_ = read<V>(own_weights);
        own_label_ = read<V>(labels);
    }

    // The number of the next step.
    double step_number() const { return step_; }

    V target(Index i) const {
        if (problem_.labels.empty()) return V(problem_.targets[i]);
        return xsimd::select(own_label_ == V(static_cast<double>(problem_.labels[i])), V(1), V(-1));
    }

    double row_weight(Index i) const { return problem_.weights.empty() ? 1 : problem_.weights[i]; }

    template <class Row>
    V predict(const Row& row) {
        const V prediction = weights_.dot(row) + intercept_;
        poison_ += 0.0 * prediction;
        return prediction;
    }

    // One step on row i. Each model's rate is in its lane.
    template <class Row>
    void learn(Index i, const Row& row, V rate, bool keeps_loss) {
        const V p = predict(row), y = target(i), epsilon(options_.epsilon);
        V weight(row_weight(i));
        if (!problem_.labels.empty()) {
            weight *= xsimd::select(y > V(0), own_class_weight_, V(problem_.other_class_weight));
        }
        if (keeps_loss) {
            loss_sum_ += weight * loss_value(options_.loss, epsilon, p, y);
            weight_sum_ += weight;
        }
        const V slope = loss_slope(options_.loss, epsilon, p, y);
        weights_.penalise(rate * options_.l1, rate * options_.l2);
        if (any_lane(slope != V(0))) {
            const V amount = -slope * step_length(row, p, y, rate, weight);
            weights_.add(row, amount);
            intercept_ += options_.intercept_rate * amount;
        }
        if (step_++ < options_.average_from) return;
        weights_.count_in_average();
        intercept_sum_ += intercept_;
    }

    void settle() { weights_.settle(); }

    // After `settle`: the objective for each unit of weight, over the `rows` since the last call.
    V take_objective(Index rows) {
        const V total = loss_sum_ + static_cast<double>(rows) * weights_.penalty(options_.l1, options_.l2);
        const V objective = xsimd::select(weight_sum_ > V(0), total / weight_sum_, total);
        loss_sum_ = weight_sum_ = V(0);
        return objective;
    }

    // Whether every prediction of a model has been finite.
    bool is_finite(Index model) const { return lane(poison_, model - models_.begin) == 0; }

    // After `settle`.
    void save(Range models, Models current, Models average) {
        const Range own{models.begin - models_.begin, models.end - models_.begin};
        weights_.get(own, rows_of(current), rows_of(average), steps_averaged());
        for (Index m = models.begin, k = own.begin; m < models.end; ++m, ++k) {
            current.intercepts[m] = lane(intercept_, k);
            if (steps_averaged() > 0) average.intercepts[m] = lane(intercept_sum_, k) / steps_averaged();
        }
    }

  private:
    double steps_averaged() const { return std::max(step_ - options_.average_from, 0.0); }

    // The weights of this group among `all`.
    Dense<double> rows_of(Models all) const {
        if (all.weights.empty()) return {};
        return row_major(all.weights.data(), all.intercepts.size(), problem_.x.cols()).row_slice(models_);
    }

    template <class Row>
    static double squared_norm(const Row& row) {
        return sum_over_entries<double>(DenseRow{row.values, row.size}, [](Index, auto x) { return x * x; });
    }

    // What multiplies the negative gradient.
    template <class Row>
    V step_length(const Row& row, V p, V y, V rate, V weight) const {
        if (options_.rule == Rule::pa1 || options_.rule == Rule::pa2) {
            const V loss = loss_value(options_.loss, V(options_.epsilon), p, y);
            const double norm = squared_norm(row);
            if (options_.rule == Rule::pa2) return weight * loss / (norm + 0.5 / rate);
            return norm > 0 ? weight * xsimd::min(rate, loss / norm) : V(0);
        }
        const V length = rate * weight;
        if (unbounded_curvature(options_.loss) == 0) return length;
        // A step of 1 / stiffness reaches the least loss of this row. One more than twice as long
        // would leave a larger error than it found, which is how descent diverges.
        const double stiffness = unbounded_curvature(options_.loss) * (squared_norm(row) + options_.intercept_rate);
        return xsimd::select(length * stiffness > V(2), V(1 / stiffness), length);
    }

    const Problem& problem_;
    const Options options_;
    Range models_;
    double step_;
    Weights<V> weights_;
    V intercept_, intercept_sum_, own_label_, own_class_weight_;
    V loss_sum_{0.0}, weight_sum_{0.0};
    V poison_{0.0};  // 0 until a prediction is NaN or infinite
};

}  // namespace brisk::sgd
