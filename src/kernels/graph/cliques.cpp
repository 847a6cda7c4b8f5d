#include "graph/cliques.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "graph/clique_search.hpp"

namespace brisk::graph {
namespace {

// Roots are dealt in turn to this many strands, however many threads there are.
constexpr Node strand_count = 64;

// A round gives some strands some work. Both double from round to round, so that the first clique
// comes at once, up to all the strands and about a tenth of a millisecond each, which bounds a batch.
constexpr Index last_budget = Index{1} << 16;
constexpr double nanoseconds_of_work = 1;

// The first batch takes in the rounds up to this breadth, which are all that a tiny graph needs.
constexpr Index first_breadth = 8;

// The search through every `strand_count`-th root.
struct alignas(cache_line) Strand {
    CliqueSearch search;
    Index next_root;
    Cliques found;
};

}  // namespace

struct CliqueStream::State {
    Degeneracy graph;
    std::vector<Strand> strands;
    std::vector<Buffer<Node>> columns;  // scratch for each worker
    Index breadth = 1;                  // the strands in the next round

    Index nodes() const { return graph.original_nodes.size(); }
    bool finished(const Strand& strand) const { return strand.next_root >= nodes() && strand.search.finished(); }

    void advance(Strand& strand, Index budget, int worker) {
        if (columns[worker].empty()) columns[worker] = Buffer<Node>(nodes(), none);
        for (Index left = budget; left > 0 && !finished(strand);) {
            if (strand.search.finished()) {
                left -= strand.search.start(static_cast<Node>(strand.next_root), columns[worker], strand.found);
                strand.next_root += strand_count;
            }
            left -= strand.search.resume(left, strand.found);
        }
    }

    // Returns false if there was nothing left to do.
    bool run_round(Context& context) {
        std::vector<Strand*> busy;
        for (Strand& strand : strands) {
            if (!finished(strand) && static_cast<Index>(busy.size()) < breadth) busy.push_back(&strand);
        }
        const Index budget = last_budget / strand_count * breadth;
        columns.resize(context.threads());
        const Chunks chunks(static_cast<Index>(busy.size()), grain_for(nanoseconds_of_work * budget));
        parallel_for(context, chunks, [&](Range range, int worker) {
            for (Index i = range.begin; i < range.end; ++i) advance(*busy[i], budget, worker);
        });
        breadth = std::min<Index>(2 * breadth, strand_count);
        return !busy.empty();
    }
};

CliqueStream::CliqueStream(Context& context, const Graph& graph)
    : state_(new State{order_by_degeneracy(context, graph), {}, {}}) {
    for (Node root = 0; root < std::min(strand_count, graph.nodes()); ++root) {
        state_->strands.push_back({CliqueSearch(state_->graph), root, {}});
    }
}

CliqueStream::~CliqueStream() = default;

Cliques CliqueStream::next(Context& context) {
    Cliques batch;
    while ((batch.sizes.empty() || state_->breadth <= first_breadth) && state_->run_round(context)) {
        for (Strand& strand : state_->strands) {
            Cliques& found = strand.found;
            batch.sizes.insert(batch.sizes.end(), found.sizes.begin(), found.sizes.end());
            batch.members.insert(batch.members.end(), found.members.begin(), found.members.end());
            found.sizes.clear();
            found.members.clear();
        }
    }
    return batch;
}

}  // namespace brisk::graph
