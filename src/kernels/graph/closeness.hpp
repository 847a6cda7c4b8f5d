// Closeness: how near a node is to those that can reach it.
#pragma once

#include "graph/graph.hpp"

namespace brisk::graph {

// By node, the reciprocal of the mean distance from the other nodes that have a path to it, or 0 if it is not one of
// `targets`. Unless `possible_others` is 0, that is multiplied by the share of them that those nodes are.
//
// `targets` are distinct, lengths are not negative, and each node's heads rise. Progress counts searches.
Buffer<double> closeness(Context& context, const Graph& graph, Span<const Node> targets, Index possible_others);

}  // namespace brisk::graph
