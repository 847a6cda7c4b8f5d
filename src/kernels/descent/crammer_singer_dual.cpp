#include <algorithm>

#include "core/simd.hpp"
#include "descent/crammer_singer.hpp"
#include "descent/dual_coefficients.hpp"
#include "descent/dual_passes.hpp"
#include "linalg/row_major_copy.hpp"

namespace brisk::descent {
namespace {

// The level above which `values` add up to `total`. Each round drops those below the last level (Michelot, 1986).
double water_level(Span<const double> values, double total) {
    double level = -infinity;
    for (Index above = values.size() + 1;;) {
        double sum = 0;
        Index count = 0;
        for (const double value : values) {
            sum += value > level ? value : 0;
            count += value > level;
        }
        if (count >= above || count == 0) return level;
        above = count;
        level = (sum - total) / static_cast<double>(count);
    }
}

class Shares {
  public:
    Shares(Context& context, const Problem& problem)
        : problem_(problem), classes_(problem.outputs), squared_lengths_(squared_row_lengths(context, problem)),
          w_(problem, classes_), shares_(problem.x.rows() * classes_, 0.0), losses_(padded<double>(classes_)),
          factors_(padded<double>(classes_), 0.0) {
        for (Index i = 0; i < problem.x.rows(); ++i) shares_[i * classes_ + problem.labels[i]] = cost(i);
    }

    void prefetch_row(Index i) const {
        w_.prefetch_row(i);
        prefetch(&shares_[i * classes_]);
    }

    double optimise_row(Index i) {
        if (squared_lengths_[i] == 0) return infinity;
        double* shares = &shares_[i * classes_];
        w_.score(i, losses_.data());
        losses_[problem_.labels[i]] -= 1;
        double worst = -infinity, worst_without = -infinity, best_with = infinity;
        Index sharing = 0;
        for (Index k = 0; k < classes_; ++k) {
            const bool has_share = shares[k] > 0;
            worst = std::max(worst, losses_[k]);
            worst_without = std::max(worst_without, has_share ? -infinity : losses_[k]);
            best_with = std::min(best_with, has_share ? losses_[k] : infinity);
            sharing += has_share;
        }
        if (worst == best_with) return sharing == 1 ? best_with - worst_without : 0;

        const Span<double> wanted(losses_.data(), classes_);
        const double length = 1 / squared_lengths_[i];
        for (Index k = 0; k < classes_; ++k) wanted[k] = shares[k] + length * (losses_[k] - worst);
        const double level = water_level(wanted, cost(i));
        for (Index k = 0; k < classes_; ++k) {
            const double share = std::max(wanted[k] - level, 0.0);
            factors_[k] = shares[k] - share;
            shares[k] = share;
        }
        w_.add(factors_.data());
        return best_with - worst;
    }

    double end_pass() { return w_.settle_intercepts(); }
    void write(Model model) { w_.write(model); }

  private:
    double cost(Index i) const { return problem_.weight(i) / problem_.l2; }

    const Problem& problem_;
    Index classes_;
    Buffer<double> squared_lengths_;
    DualCoefficients w_;
    Buffer<double> shares_;
    Buffer<double> losses_, factors_;  // for the present row; the losses are up to a common term
};

}  // namespace

Outcome minimise_joint_dual(Context& context, const Problem& given, const Stopping& stopping, std::uint64_t seed,
                            Model model) {
    check_machine(given, model);
    const OwnedMatrix rows = row_major_if_small(context, given.x);
    Problem problem = given;
    problem.x = rows.view;
    DualPasses<Shares> passes(problem, Shares(context, problem), Random(seed));
    for (bool unfinished = true; unfinished;) unfinished = passes.advance(context, stopping, problem.x.rows());
    passes.write(model);
    return passes.outcome(stopping);
}

}  // namespace brisk::descent
