// The order in which dual coordinate descent visits the rows, and when it ends.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "core/errors.hpp"
#include "core/random.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

// Rows whose alphas are all held firmly at a bound are set aside, until the rest have converged.
//
// `Alphas` has prefetch_row(i), end_pass(), which returns how far that moves any score, and
// optimise_row(i). The last returns the least force with which any of the row's alphas was pressed
// against a bound; if one was free to move, that is minus the size of its gradient.
template <class Alphas>
class alignas(cache_line) DualPasses {
  public:
    DualPasses(const Problem& problem, Alphas alphas, Random random) : alphas_(std::move(alphas)), random_(random) {
        for (Index i = 0; i < problem.x.rows(); ++i) {
            if (problem.weight(i) > 0) rows_.push_back(static_cast<std::int32_t>(i));
        }
        all_ = active_ = static_cast<Index>(rows_.size());
        require(all_ > 0, "Every row has a weight of zero.");
    }

    // Goes on for at least so many visits to rows. Returns whether there is more to do.
    bool advance(Context& context, const Stopping& stopping, Index visits) {
        const auto unfinished = [&] { return !converged_ && visits_ / all_ < stopping.max_iterations; };
        for (const Index end = visits_ + visits; visits_ < end && unfinished();) pass(context, stopping.tolerance);
        context.progress.done = visits_ / all_;
        return unfinished();
    }

    Outcome outcome(const Stopping& stopping) const {
        return {std::min(ceil_div(visits_, all_), stopping.max_iterations), converged_};
    }

    void write(Model model) { alphas_.write(model); }

  private:
    // Rows that were set aside too early are recalled each time the violations have fallen by this factor.
    static constexpr double progress_between_recalls = 100;

    static constexpr Index rows_between_polls = 256;

    void pass(Context& context, double tolerance) {
        random_.shuffle(Span<std::int32_t>(rows_.data(), active_));
        double violation = 0;
        Index kept = 0;
        for (Index place = 0; place < active_; ++place) {
            if (place % rows_between_polls == 0) context.check_interrupt();
            if (place + 1 < active_) alphas_.prefetch_row(rows_[place + 1]);
            const double hold = alphas_.optimise_row(rows_[place]);
            violation = std::max(violation, -hold);
            if (hold <= last_violation_) std::swap(rows_[kept++], rows_[place]);
        }
        last_violation_ = std::max(violation, alphas_.end_pass());
        visits_ += std::max<Index>(active_, 1);
        if (active_ == all_) {
            converged_ = last_violation_ <= tolerance;
            recall_at_ = std::max(tolerance, last_violation_ / progress_between_recalls);
        }
        active_ = last_violation_ <= recall_at_ ? all_ : kept;
    }

    Alphas alphas_;
    Random random_;
    std::vector<std::int32_t> rows_;  // the active ones first
    Index all_ = 0, active_ = 0, visits_ = 0;
    double last_violation_ = infinity, recall_at_ = 0;
    bool converged_ = false;
};

}  // namespace brisk::descent
