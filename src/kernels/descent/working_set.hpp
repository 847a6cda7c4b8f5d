// Most columns of a wide problem may stay at 0, being empty or held there by an L1 penalty. Passes over those are
// wasted.
#pragma once

#include "core/context.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

// `minimise_newton`, which for such a problem works on a copy of the columns that matter. That set
// grows until no column outside it would move from 0. The iterations are those of the longest solve.
// The squared hinge on wide data is solved an output at a time, along a path of weakening L1 penalties.
Outcome minimise(Context& context, const Problem& problem, const Stopping& stopping, Model model);

}  // namespace brisk::descent
