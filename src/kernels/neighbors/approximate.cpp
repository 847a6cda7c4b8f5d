// The approximate search, in which a row meets only the members of the cells nearest to it.
#include <algorithm>
#include <vector>

#include "neighbors/block_search.hpp"
#include "neighbors/cells.hpp"

namespace brisk::neighbors {
namespace {

// Rows enough to estimate a recall to a fraction of a percent.
constexpr Index trial_rows = 4 * most_bounded_queries;

// The rows of a cell search together, since they probe much the same cells. Few cells have more.
constexpr Index most_block_members = 512;

// A row meets at most this many times its share of references, however uneven the cells are.
constexpr Index most_shares = 4;

// Offers each of some rows the strips of the cells that it probes. The cells come nearest first,
// so that the shortlists' limits fall early.
void scan_probed_cells(BlockSearch& search, Rows rows, const Cells& cells, Span<const Range> strips_of, Index budget) {
    std::vector<std::int32_t> order;
    std::vector<std::int32_t> place_of(strips_of.size(), -1);
    for (Index rank = 0; rank < cells.probes; ++rank) {
        for (const Index row : rows) {
            const std::int32_t cell = cells.probed[row * cells.probes + rank];
            if (place_of[cell] >= 0) continue;
            place_of[cell] = static_cast<std::int32_t>(order.size());
            order.push_back(cell);
        }
    }
    const auto strips_scanned = [&](Index cell) {
        return Range{strips_of[cell].begin, std::min(strips_of[cell].end, strips_of[cell].begin + budget)};
    };
    std::vector<std::vector<std::int32_t>> visitors(order.size());
    for (std::int32_t query = 0; query < rows.size(); ++query) {
        for (Index rank = 0, spent = 0; rank < cells.probes && spent < budget; ++rank) {
            const std::int32_t cell = cells.probed[rows[query] * cells.probes + rank];
            visitors[place_of[cell]].push_back(query);
            spent += strips_scanned(cell).size();
        }
    }
    for (const Index cell : order) search.scan(strips_scanned(cell), visitors[place_of[cell]]);
}

// Searches everywhere for the rare rows whose cells hold fewer than k others.
void scan_all_if_short(BlockSearch& search, Index queries, Index strips) {
    std::vector<std::int32_t> short_of_k;
    for (std::int32_t query = 0; query < queries; ++query) {
        if (search.has_k(query)) continue;
        search.restart(query);
        short_of_k.push_back(query);
    }
    search.scan({0, strips}, short_of_k);
}

}  // namespace

Neighbors nearest_approximately(Context& context, const Matrix& x, const Matrix& guide, Index k, Metric metric) {
    const Request request{metric, k, Self::excluded};
    require_searchable(x.rows(), request);
    require(has_bounds(metric) && k > 0, "The approximate search is for the nearest under a metric that has bounds.");
    require(guide.rows() == x.rows() && !guide.is_sparse(), "The guide must be dense, with a row for each row of X.");
    require_finite(context, x);
    Trial trial{random_rows(x.rows(), trial_rows), k, {}};
    trial.found = search_everywhere(context, x, x, trial.rows, request);
    const std::optional<Cells> cells = divide_into_cells(context, guide, trial);
    if (!cells) return search_everywhere(context, x, x, all_rows(x.rows()), request);

    std::vector<Rows> strips, blocks;
    std::vector<Range> strips_of;
    for (const std::vector<std::int32_t>& members : cells->members) {
        const Index first = strips.size();
        append_pieces(members, strip_width, strips);
        append_pieces(members, most_block_members, blocks);
        strips_of.push_back({first, static_cast<Index>(strips.size())});
    }
    const Index budget = most_shares * cells->probes * ceil_div(strips.size(), strips_of.size());
    const std::unique_ptr<Space> space = make_space(context, x, request, strips, x.rows());
    Answer answer(context, x.rows(), 1, request);
    PerWorker<BlockSearch> searches(context, [&] { return BlockSearch(context, *space, request); });
    parallel_for(context, blocks.size(), [&](Index block, int worker) {
        BlockSearch& search = searches[worker];
        const Rows rows = blocks[block];
        search.start(x, rows);
        scan_probed_cells(search, rows, *cells, strips_of, budget);
        scan_all_if_short(search, rows.size(), strips.size());
        search.finish(rows, 0, answer);
    });
    return answer.finish();
}

}  // namespace brisk::neighbors
