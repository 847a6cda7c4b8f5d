// Where each row goes in each tree. Nodes have the numbers that they had in the tree as grown.
#pragma once

#include "core/matrix.hpp"
#include "ensemble/pack.hpp"
#include "tree/predict.hpp"

namespace brisk::ensemble {

// Each row's leaf in each tree.
Buffer<Index> find_leaves(Context& context, const Matrix& x, PackView pack);

// The nodes that each row passes through. A tree's numbers go on from those of the tree before.
tree::Paths trace_paths(Context& context, const Matrix& x, PackView pack);

}  // namespace brisk::ensemble
