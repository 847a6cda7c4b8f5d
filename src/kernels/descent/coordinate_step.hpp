// Newton's step under an L1 penalty, by coordinate descent along the columns of a sparse matrix (Yuan,
// Ho and Lin, 2012). Each column has its own curvature, and those that rest at 0 are never read.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "descent/forecast.hpp"
#include "descent/objective.hpp"
#include "linalg/transpose.hpp"

namespace brisk::descent {

// The columns are taken as they are stored, not centred. Instead the intercept follows each move, so as to
// leave the mean score as it was, unless its own penalty holds it at 0.
class CoordinateStep {
  public:
    static bool suits(const Problem& problem) {
        return problem.l1 > 0 && problem.outputs == 1 && problem.x.is_sparse();
    }

    CoordinateStep(Context& context, Objective& objective);

    // As `StepFinder::find`, in at most so many sweeps.
    Forecast find(ConstVector w, ConstVector gradient, const Forcing& forcing, Index most_sweeps, Vector step);

  private:
    struct Coordinate {
        Index column = 0;
        double start = 0, slope = 0;  // its coefficient and the smooth part's slope, before the step
        double value = 0;             // the coefficient now
        double mean = 0,
               spread = 0;  // of the column: the mean and the sum of squared deviations, weighted by curvature

        double change() const { return value - start; }
    };

    void begin(ConstVector w, ConstVector gradient);
    void measure(Coordinate& coordinate) const;
    double sweep(double reach);
    double intercept_slope() const;
    double move_intercept();
    double move(Coordinate& coordinate, const Matrix& column, double reach);

    Context& context_;
    Objective& objective_;
    const Problem& problem_;
    const double intercept_l1_, intercept_l2_;
    SparseTranspose columns_;
    Random random_{0};  // neighbouring columns are often alike, and descent in their own order is then slow

    std::vector<Coordinate> coordinates_;  // those that may move
    Coordinate intercept_;
    Buffer<double> curvatures_;  // of each row
    Buffer<double> pulls_;       // that times the change in its score, less the intercept's part
    double total_curvature_ = 0, total_pull_ = 0;
    Index entries_read_ = 0;
};

}  // namespace brisk::descent
