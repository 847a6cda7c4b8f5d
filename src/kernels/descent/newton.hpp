// Newton's method with a line search, for every smooth loss, with or without an L1 penalty.
#pragma once

#include "core/context.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

// Moves `model` from the start that it holds to the optimum. It has converged once a step expects to
// gain less than a tenth of `tolerance` times the objective, in any units. A steep gradient makes that stricter.
// Rejects NaN and infinity in the features.
Outcome minimise_newton(Context& context, const Problem& problem, const Stopping& stopping, Model model);

}  // namespace brisk::descent
