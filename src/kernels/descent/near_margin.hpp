// The hinge loss, by the interior-point method on the rows near the margin.
//
// A row that ends outside the margin adds nothing to the objective, and those of one class that end
// inside it add what their mean would, with their total weight. Were some on the other side, that
// smaller problem would only understate the objective. So its optimum is the whole's if none is.
#pragma once

#include "core/context.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

// `minimise_interior` for each output. `model` is a guess at which rows are where, or 0 to have one made.
Outcome minimise_hinge(Context& context, const Problem& problem, const Stopping& stopping, Model model);

}  // namespace brisk::descent
