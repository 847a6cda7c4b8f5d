// The outer level of two-level SMO, with kernel values in the precision T.
//
// A round picks a working set, solves it in cache, and then computes long rows of K only for the
// variables that moved. Residuals are float64 throughout.
#pragma once

#include <algorithm>

#include "core/context.hpp"
#include "linalg/room.hpp"
#include "svm/dual.hpp"
#include "svm/kernel_matrix.hpp"
#include "svm/options.hpp"
#include "svm/row_cache.hpp"
#include "svm/smo.hpp"

namespace brisk::svm {

// What solving one problem has cost so far, and may cost.
struct Effort {
    Index steps = 0;
    Index most_steps = 0;
    Progress* progress = nullptr;  // where to report, if anywhere

    Index steps_left() const { return most_steps - steps; }
    void spend(Index count) { steps += std::min(count, steps_left()); }
};

// Holds scratch space and the cache. It serves one problem at a time.
template <class T>
class Solver {
  public:
    // `sharers` is the number of solvers among which the cache is divided.
    Solver(Context& context, const Points<T>& points, const SolverOptions& options, int sharers);
    Solver(const Solver&) = delete;  // its parts refer to each other

    // Narrows the gap to within the tolerance, or as far as rounding or the effort allows.
    void solve(Dual& dual, Effort& effort);

    // How far from its true value rounding may have left a residual, after `solve`.
    double noise() const;

    // Takes K b off `out`, which has a place for each of the points `targets`.
    void subtract_decisions(const Dual& dual, Ids targets, Span<double> out);

  private:
    // Where the kernel values that update the residuals come from.
    enum class Source { square, cache, computed };

    double goal() const;
    Source source_for(Index size) const;
    bool is_worth_shrinking(const Dual& dual, Extremes extremes, Index steps_here) const;
    bool is_worth_leaping(const Dual& dual, Index waited) const;

    bool descend(Dual& dual, Effort& effort, double enough);
    bool descend_on_active(Dual& dual, Effort& effort, Extremes extremes, double enough);
    void write_square(const Dual& dual, Ids members, Source source);
    void optimise_members(Effort& effort, double tolerance);
    void apply_moves(Dual& dual, Source source);

    Context& context_;
    const SolverOptions& options_;
    const Points<T>& points_;
    const bool is_costly_;
    KernelMatrix<T> matrix_;
    RowCache<T> cache_;
    Smo<T> smo_;
    Room<T> square_room_;
    Dense<T> square_;  // K among the working set
    Moves moves_;
    Index leap_wait_begins_ = 0;  // in steps
    double variance_ = 0;         // of the rounding error in a residual
};

}  // namespace brisk::svm
