// The multiclass support vector machine of Crammer and Singer (2001).
//
// With C_i = weight_i / l2 and rows a_i, the coefficients w_k of all classes together minimise
//
//     sum of |w_k|^2 / 2  +  sum of C_i max over k of loss_ik,   loss_ik = [k is not y_i] + (w_k - w_{y_i}) . a_i.
//
// In the dual, each row shares C_i out among the classes, and w_k = sum of (C_i [k is y_i] - share_ik) a_i.
// At the optimum, only the classes with a row's worst loss have any of its share.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "descent/problem.hpp"

namespace brisk::descent {

// As `minimise_dual`. The best shares for one row are a projection on a simplex (Keerthi and others, 2008).
Outcome minimise_joint_dual(Context& context, const Problem& problem, const Stopping& stopping, std::uint64_t seed,
                            Model model);

// As `minimise_interior`. A step factors a matrix as wide as the coefficients of all classes together.
Outcome minimise_joint_interior(Context& context, const Problem& problem, const Stopping& stopping, Model model);

}  // namespace brisk::descent
