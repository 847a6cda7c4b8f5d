// Single passes over a graph's rows, which prepare it for the searches and present their results.
//
// Where they take a Graph, each node's heads must rise.
#pragma once

#include "graph/graph.hpp"

namespace brisk::graph {

struct LengthRange {
    double least;
    double greatest;  // NaN if any length is
    bool all_whole;
};

// The range of no lengths is empty: from infinity to its negative.
LengthRange range_of(Span<const double> lengths);

// The graph of these rows, with each node's arcs sorted by their heads. It is `symmetric` if it is its own reverse.
OwnedGraph with_rising_heads(Context& context, Span<const Arc> starts, Span<const Node> heads,
                             Span<const double> lengths, bool symmetric);

// The arcs among some `nodes`, without lengths. The nodes must rise, and are numbered by their places.
OwnedGraph induced_subgraph(const Graph& graph, Span<const Node> nodes);

// The value of the arc from `tail` to `head`, or 0 if there is no such arc.
double value_of_arc(const Graph& graph, Span<const double> values, Node tail, Node head);

// Each arc's value plus its opposite's. Every arc must have one.
Buffer<double> add_opposites(Context& context, const Graph& graph, Span<const double> values);

// The ends of edges at each node, or the sum of their lengths. Unless `directed`, two opposite arcs are one edge.
Buffer<double> degrees(const Graph& graph, bool directed);

}  // namespace brisk::graph
