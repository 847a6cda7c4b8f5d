// Coordinate descent finds which variables are 0 and the signs of the rest, but crawls where columns
// are correlated. A direct solve with those signs held fixed then finishes the job.
#include "descent/lasso.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "descent/objective.hpp"
#include "linalg/cholesky.hpp"

namespace brisk::descent {
namespace {

// A sweep that gains less than this share of all that was gained before it has stalled.
constexpr double least_gain = 1e-8;

// A round of sweeps and direct solves that gains less than this share is the last.
constexpr double least_round_gain = 1e-3;

class Lasso {
  public:
    Lasso(Dense<const double> hessian, LassoPenalty penalty, Vector x, Vector gradient)
        : hessian_(hessian), penalty_(penalty), x_(x), gradient_(gradient) {}

    // A rough count of the time taken, from the work done.
    double nanoseconds() const { return nanoseconds_; }

    // Minimises over each variable in turn. Returns twice the least that this can have gained.
    double sweep() {
        double gain = 0;
        for (Index j = 0; j < x_.size(); ++j) {
            const double curvature = hessian_(j, j);
            const double value = soft_threshold(curvature * x_[j] - gradient_[j], strength(j)) / curvature;
            gain += curvature * (value - x_[j]) * (value - x_[j]);
            move(j, value);
        }
        nanoseconds_ += 5 * static_cast<double>(x_.size());
        return gain;
    }

    std::vector<Index> free_variables() const {
        std::vector<Index> free;
        for (Index j = 0; j < x_.size(); ++j) {
            if (x_[j] != 0 || j >= penalty_.count) free.push_back(j);
        }
        return free;
    }

    std::vector<int> signs() const {
        std::vector<int> found(std::min(penalty_.count, x_.size()));
        std::transform(x_.begin(), x_.begin() + found.size(), found.begin(),
                       [](double x) { return (x > 0) - (x < 0); });
        return found;
    }

    // Heads for the minimum under the present signs, and adds twice its gain to `gain`. Returns false
    // if a variable reached 0 first.
    bool solve_directly(Context& context, double& gain) {
        const std::vector<Index> free = free_variables();
        const auto count = static_cast<Index>(free.size());
        Buffer<double> elements(count * count), step(count);
        const Dense<double> system = row_major(elements.data(), count, count);
        for (Index a = 0; a < count; ++a) {
            for (Index b = 0; b <= a; ++b) system(a, b) = hessian_(free[a], free[b]);
            step[a] = -slope(free[a]);
        }
        factor_cholesky(context, system);
        solve_cholesky(system, step);
        nanoseconds_ += cholesky_nanoseconds(count);

        double share = 1;
        Index blocking = -1;
        for (Index a = 0; a < count; ++a) {
            const double to_zero = -x_[free[a]] / step[a];
            if (free[a] >= penalty_.count || !(to_zero > 0 && to_zero < share)) continue;
            share = to_zero;
            blocking = a;
        }
        for (Index a = 0; a < count; ++a) gain -= share * (2 - share) * step[a] * slope(free[a]);
        for (Index a = 0; a < count; ++a) move(free[a], a == blocking ? 0 : x_[free[a]] + share * step[a]);
        return blocking < 0;
    }

  private:
    double strength(Index j) const { return j < penalty_.count ? penalty_.strength : 0; }

    double slope(Index j) const { return gradient_[j] + std::copysign(strength(j), x_[j]); }

    void move(Index j, double value) {
        const double change = value - x_[j];
        if (change == 0) return;
        x_[j] = value;
        const double* column = hessian_.row(j);
        for (Index i = 0; i < gradient_.size(); ++i) gradient_[i] += change * column[i];
        nanoseconds_ += 0.2 * static_cast<double>(gradient_.size());
    }

    Dense<const double> hessian_;
    LassoPenalty penalty_;
    Vector x_, gradient_;
    double nanoseconds_ = 0;
};

}  // namespace

bool minimise_lasso(Context& context, Dense<const double> hessian, LassoPenalty penalty, double nanoseconds, Vector x,
                    Vector gradient) {
    constexpr int most_blocked_solves = 4;
    Lasso lasso(hessian, penalty, x, gradient);
    std::vector<int> solved_signs;
    for (double total_gain = 0;;) {
        // The sweeps of a round cost about as much as its direct solves.
        const auto sweeps = static_cast<Index>(8 + lasso.free_variables().size() / 4);
        const double earlier_gain = total_gain;
        bool stalled = false;
        for (Index sweep = 0; sweep < sweeps && !stalled; ++sweep) {
            context.check_interrupt();
            const double gain = lasso.sweep();
            total_gain += gain;
            stalled = !(gain > least_gain * total_gain);
            if (lasso.nanoseconds() > nanoseconds) return stalled;
        }
        // Sweeps also stall in a narrow valley, so they are believed only where a direct solve costs too much.
        const auto free = static_cast<Index>(lasso.free_variables().size());
        if (stalled && cholesky_nanoseconds(free) > nanoseconds / 4) return true;
        bool solved = false;
        for (int solves = 0; solves < most_blocked_solves && !solved; ++solves)
            solved = lasso.solve_directly(context, total_gain);
        if (!solved) continue;
        // The same signs have the same minimum, so all that was gained since is rounding error.
        const std::vector<int> earlier_signs = std::exchange(solved_signs, lasso.signs());
        if (solved_signs == earlier_signs || !(total_gain - earlier_gain > least_round_gain * total_gain)) return true;
    }
}

}  // namespace brisk::descent
