// The primal side of dual coordinate descent: coefficients that meet one row at a time.
#pragma once

#include "core/buffer.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

// The constant column is common to all rows, so where it makes up much of their length, each step
// mostly undoes the last. A step therefore moves the intercept by only this share of what it should,
// and the shortfall is made up by the same share after each pass: the method of multipliers.
inline constexpr double intercept_share = 0.1;

// The squared length of each row, with the constant column's share. Rejects NaN and infinity.
Buffer<double> squared_row_lengths(Context& context, const Problem& problem);

// The coefficients of some outputs, which start at 0. Vectors run along a dense row, and across the
// outputs for a sparse one. Scores and factors for several outputs are padded to whole vectors.
class DualCoefficients {
  public:
    DualCoefficients(const Problem& problem, Index outputs);

    void prefetch_row(Index i) const;

    // Makes row i the present one, and writes its scores.
    void score(Index i, double* scores);

    // Adds the present row, times a factor for each output.
    void add(const double* factors);

    // Ends a pass. Returns how far that moves any score.
    double settle_intercepts();

    void write(Model model);

  private:
    Dense<double> matrix();  // a row for each feature
    const double* dense_row(Index i);

    Matrix x_;
    Index outputs_, stride_;
    double constant_;
    Buffer<double> values_;
    Buffer<double> last_;      // the constant's coefficients
    Buffer<double> last_due_;  // and what the alphas say that they are

    // The present row, in the form that `x_` has.
    Matrix sparse_row_;
    const double* dense_row_ = nullptr;
    Buffer<double> converted_row_;
};

}  // namespace brisk::descent
