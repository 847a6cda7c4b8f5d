#include "descent/newton_step.hpp"

#include <algorithm>
#include <cmath>

namespace brisk::descent {

StepFinder::StepFinder(Context& context, Objective& objective, const Preconditioner& preconditioner, Index most_passes)
    : context_(context), objective_(objective), preconditioner_(preconditioner), most_passes_(most_passes) {}

Vector StepFinder::scratch(int number) {
    scratch_[number].make_room(objective_.size());
    return scratch_[number];
}

Forecast StepFinder::find(ConstVector w, ConstVector gradient, const Forcing& forcing, Vector step) {
    if (CoordinateStep::suits(objective_.problem()) && preconditioner_.is_diagonal()) {
        if (!by_coordinates_) by_coordinates_.emplace(context_, objective_);
        return by_coordinates_->find(w, gradient, forcing, most_passes_, step);
    }
    if (objective_.problem().l1 > 0) return proximal_gradients(w, gradient, forcing, step);
    return conjugate_gradients(gradient, forcing, step);
}

// Here the residual is the model's gradient, and so the step goes against the search direction.
Forecast StepFinder::conjugate_gradients(ConstVector gradient, const Forcing& forcing, Vector step) {
    const Vector residual = scratch(0), direction = scratch(1), product = scratch(2);
    double remaining = preconditioner_.solve(gradient, direction);
    if (preconditioner_.is_exact() || !(remaining > 0)) {
        for_each_element(context_, step.size(), [=](Index i) { step[i] = -direction[i]; });
        return {remaining / 2, true};
    }
    const double initial = remaining;
    double gain = 0;
    for (Index count = 0; count < most_passes_; ++count) {
        objective_.multiply_hessian(direction, product);
        const double curvature = dot(context_, direction, product);
        if (!(curvature > 0) && count > 0) return {gain, true};
        const double length = curvature > 0 ? remaining / curvature : 1;
        if (count == 0) {
            for_each_element(context_, step.size(), [=](Index i) { step[i] = -length * direction[i]; });
        } else {
            add_scaled(context_, step, -length, direction, step);
        }
        add_scaled(context_, count == 0 ? gradient : ConstVector(residual), -length, product, residual);
        gain += length * remaining / 2;

        const Vector preconditioned = product;
        const double before = std::exchange(remaining, preconditioner_.solve(residual, preconditioned));
        if (!(remaining > forcing.share(gain) * initial)) return {gain, true};
        add_scaled(context_, preconditioned, remaining / before, direction, direction);
    }
    return {gain, false};
}

// FISTA (Beck and Teboulle, 2009) in the preconditioner's metric, restarted when the model rises.
// The model's gradient is linear, so that at an extrapolated point takes no pass of its own.
Forecast StepFinder::proximal_gradients(ConstVector w, ConstVector gradient, const Forcing& forcing, Vector step) {
    const Vector best = scratch(0), best_gradient = scratch(1), ahead = scratch(2), ahead_gradient = scratch(3);
    const Vector trial = scratch(4), move = scratch(5), product = scratch(6);
    const auto restart = [&] {
        std::copy(best.begin(), best.end(), ahead.begin());
        std::copy(best_gradient.begin(), best_gradient.end(), ahead_gradient.begin());
    };
    const double initial_penalty = objective_.l1_penalty(w);
    std::copy(w.begin(), w.end(), trial.begin());
    if (preconditioner_.is_exact()) {
        const auto [length, finished] = preconditioner_.step_with_l1(w, gradient, 1, trial);
        add_scaled(context_, trial, -1, w, step);
        return {initial_penalty - objective_.l1_penalty(trial) - dot(context_, gradient, step) - length / 2, finished};
    }
    std::copy(w.begin(), w.end(), best.begin());
    std::copy(gradient.begin(), gradient.end(), best_gradient.begin());
    std::fill(step.begin(), step.end(), 0.0);
    restart();

    double gain = 0, initial = 0;
    double scale = 1;  // how far H has been seen to exceed the preconditioner
    int run = 0;       // steps since the last restart
    for (Index count = 0; count < most_passes_; ++count) {
        const double length = preconditioner_.step_with_l1(ahead, ahead_gradient, scale, trial).length;
        if (!(length > 0) && run == 0) return {gain, true};
        objective_.shift_classes_together(trial);
        add_scaled(context_, trial, -1, ahead, move);
        objective_.multiply_hessian(move, product);
        const double excess = dot(context_, move, product) / length;
        if (excess > 1.25 * scale) {
            scale = std::max(excess, 1.5 * scale);
            continue;
        }
        const Vector trial_gradient = product;
        add_scaled(context_, ahead_gradient, 1, product, trial_gradient);
        add_scaled(context_, trial, -1, w, move);
        const double trial_gain = initial_penalty - objective_.l1_penalty(trial) -
                                  (dot(context_, gradient, move) + dot(context_, trial_gradient, move)) / 2;
        if (!(trial_gain > gain)) {
            if (run == 0) return {gain, true};  // even a plain step gains nothing but rounding error
            restart();
            run = 0;
            continue;
        }
        gain = trial_gain;
        const double momentum = run / (run + 3.0);
        ++run;
        for_each_element(context_, step.size(),
                         [=](Index i) { ahead[i] = trial[i] + momentum * (trial[i] - best[i]); });
        for_each_element(context_, step.size(), [=](Index i) {
            ahead_gradient[i] = trial_gradient[i] + momentum * (trial_gradient[i] - best_gradient[i]);
        });
        for_each_element(context_, step.size(), [=](Index i) {
            best[i] = trial[i];
            best_gradient[i] = trial_gradient[i];
            step[i] = move[i];
        });

        // The squared length of the proximal gradient, which plays the part of a residual.
        const double remaining = scale * scale * length;
        initial = std::max(initial, remaining);
        if (remaining <= forcing.share(gain) * initial) return {gain, true};
        scale *= 0.9;  // later moves tend to meet less curvature
    }
    return {gain, false};
}

}  // namespace brisk::descent
