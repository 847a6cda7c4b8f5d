// The hinge loss by a primal-dual interior-point method, with Mehrotra's predictor and corrector.
//
// With C_i = weight_i / l2 and rows a_i, the coefficients w minimise
//
//     |w|^2 / 2 + sum of C_i shortfall_i,   where   t_i a_i . w + shortfall_i - surplus_i = 1,
//
// and no shortfall or surplus is negative. At the optimum, w = sum of C_i pull_i t_i a_i, for pulls and
// reserves that are not negative and add up to 1, and pull_i surplus_i = reserve_i shortfall_i = 0.
// Newton's method drives all those products to 0 together. A step factors a matrix as wide as the
// rows, and a few dozen steps suffice whatever the units of the columns.
#pragma once

#include <algorithm>

#include "core/context.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

// A step goes this share of the way to the nearest bound. Closer, the next one has little room.
inline constexpr double boldness = 0.99;

// The last steps gain two digits each, so this share of the tolerance comes cheaply.
inline constexpr double aim = 0.01;

// As shares of the objective: the least gap that can be proved, and products that are all rounding error.
inline constexpr double least_gap = 1e-10;
inline constexpr double least_products = 1e-15;

// The duality gap takes a pass over the data, so it is found only once the products are small.
template <class Gap>
bool is_near_optimum(double products, double objective, double tolerance, Gap duality_gap) {
    return products <= std::max(aim * tolerance, least_products) * objective &&
           duality_gap() <= std::max(tolerance, least_gap) * objective;
}

// Overwrites `model`, for a single output with an L2 penalty on every coefficient. It has converged once the
// dual shows the objective to be within a share `tolerance` of its least. Rejects NaN and infinity in the features.
Outcome minimise_interior(Context& context, const Problem& problem, const Stopping& stopping, Model model);

}  // namespace brisk::descent
