#include "graph/passes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/errors.hpp"

namespace brisk::graph {

LengthRange range_of(Span<const double> lengths) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    LengthRange range{infinity, -infinity, true};
    bool has_nan = false;
    for (const double length : lengths) {
        range.least = std::min(range.least, length);
        range.greatest = std::max(range.greatest, length);
        range.all_whole &= length == std::rint(length);
        has_nan |= std::isnan(length);
    }
    if (has_nan) range.greatest = std::numeric_limits<double>::quiet_NaN();
    return range;
}

// Reversing a graph is a counting sort by tail.
OwnedGraph with_rising_heads(Context& context, Span<const Arc> starts, Span<const Node> heads,
                             Span<const double> lengths, bool symmetric) {
    OwnedGraph turned = reversed(context, checked_graph(starts, heads, lengths));
    if (symmetric) return turned;
    return reversed(context, turned.view());
}

OwnedGraph induced_subgraph(const Graph& graph, Span<const Node> nodes) {
    require_nodes(graph, nodes);
    Buffer<Node> places(graph.nodes(), none);
    Index most_arcs = 0;
    for (Index i = 0; i < nodes.size(); ++i) {
        places[nodes[i]] = static_cast<Node>(i);
        most_arcs += graph.degree(nodes[i]);
    }
    OwnedGraph part{Buffer<Arc>(nodes.size() + 1), Buffer<Node>(most_arcs), {}};
    Arc arcs = part.starts[0] = 0;
    for (Index i = 0; i < nodes.size(); ++i) {
        for (const Node v : graph.neighbours(nodes[i])) {
            part.heads[arcs] = places[v];
            arcs += places[v] != none;
        }
        part.starts[i + 1] = arcs;
    }
    part.heads.truncate(arcs);
    return part;
}

double value_of_arc(const Graph& graph, Span<const double> values, Node tail, Node head) {
    require(values.size() == graph.arcs() && std::max(tail, head) < graph.nodes(), "The graph has changed.");
    const Span<const Node> heads = graph.neighbours(tail);
    const Node* found = std::lower_bound(heads.begin(), heads.end(), head);
    return found != heads.end() && *found == head ? values[found - graph.heads.data()] : 0;
}

// The reverse of such a graph has the same arcs in the same places, and each is the opposite turned round.
Buffer<double> add_opposites(Context& context, const Graph& graph, Span<const double> values) {
    require(values.size() == graph.arcs(), "Each arc needs a value.");
    Buffer<double> sums = reversed(context, {graph.starts, graph.heads, values}).lengths;
    for (Index arc = 0; arc < sums.size(); ++arc) sums[arc] += values[arc];
    return sums;
}

Buffer<double> degrees(const Graph& graph, bool directed) {
    Buffer<double> sums(graph.nodes(), 0);
    for (Node u = 0; u < graph.nodes(); ++u) {
        double leaving = 0;
        for (Arc arc = graph.starts[u]; arc < graph.starts[u + 1]; ++arc) {
            const double length = graph.weighted() ? graph.lengths[arc] : 1;
            leaving += length;
            // An undirected edge is in the rows of both its ends, except a loop, which is there once.
            if (directed || graph.heads[arc] == u) sums[graph.heads[arc]] += length;
        }
        sums[u] += leaving;
    }
    return sums;
}

}  // namespace brisk::graph
