#include "graph/closeness.hpp"

#include <vector>

#include "graph/breadth_first.hpp"
#include "graph/distances.hpp"
#include "graph/teams.hpp"

namespace brisk::graph {
namespace {

// By lane, over the nodes reached, of which the source is one.
template <int Width>
struct Sums {
    Row<Width> nodes = 0.0;
    Row<Width> distances = 0.0;
};

template <int Width>
class SumByArcs {
  public:
    static constexpr int width = Width;

    SumByArcs(Context& context, const Graph& graph, const Graph& reverse) : search_(context, graph, {reverse, {}}) {}

    Sums<Width> operator()(Span<const Node> team) {
        Sums<Width> sums;
        search_.start(team);
        for (double distance = 0; !search_.frontier().empty(); ++distance) {
            Row<Width> found = 0.0;
            for (const auto visit : search_.frontier()) found.add(visit.lanes, 1.0);
            sums = {sums.nodes + found, sums.distances + found * distance};
            steps_.clear();
            search_.advance(steps_);
        }
        return sums;
    }

  private:
    BreadthFirst<Width> search_;
    Steps<Width> steps_;
};

template <int Width>
class SumByLength {
  public:
    static constexpr int width = Width;

    SumByLength(Context& context, const Graph& graph, const Graph&) : distances_(context, graph) {}

    Sums<Width> operator()(Span<const Node> team) {
        Sums<Width> sums;
        distances_.measure(team);
        for (const Node v : distances_.reached()) {
            const Row<Width>& distance = distances_[v];
            sums = {sums.nodes + where_less(distance, unreachable, 1.0, 0.0),
                    sums.distances + where_less(distance, unreachable, distance, 0.0)};
        }
        return sums;
    }

  private:
    Distances<Width> distances_;
};

// Searches from each target along `backward`, which is `forward` reversed.
template <class Sum>
Buffer<double> score_teams(Context& context, const Graph& backward, const Graph& forward, Span<const Node> targets,
                           Index possible_others) {
    const std::vector<Node> teams = form_teams(context, forward, targets, Sum::width);
    Buffer<double> scores(backward.nodes(), 0);
    PerWorker<Sum> summers(context, [&] { return Sum(context, backward, forward); });
    for_each_team(context, backward, teams, Sum::width, [&](Span<const Node> team, int worker) {
        const Sums<Sum::width> sums = summers[worker](team);
        for (Index lane = 0; lane < team.size(); ++lane) {
            const double others = sums.nodes.get(lane) - 1, distances = sums.distances.get(lane);
            const double share = possible_others > 0 ? others / static_cast<double>(possible_others) : 1;
            if (distances > 0) scores[team[lane]] = others / distances * share;
        }
    });
    return scores;
}

}  // namespace

Buffer<double> closeness(Context& context, const Graph& graph, Span<const Node> targets, Index possible_others) {
    require_nodes(graph, targets);
    const bool symmetric = find_unmatched_arc(context, graph, Ties()) == none;
    const OwnedGraph turned = symmetric ? OwnedGraph() : reversed(context, graph);
    const Graph backward = symmetric ? graph : turned.view();
    // Counting arcs takes one bit a lane at each node, so a team can fill a word.
    if (!graph.weighted()) return score_teams<SumByArcs<64>>(context, backward, graph, targets, possible_others);
    if (targets.size() == 1) return score_teams<SumByLength<1>>(context, backward, graph, targets, possible_others);
    return score_teams<SumByLength<team_width>>(context, backward, graph, targets, possible_others);
}

}  // namespace brisk::graph
