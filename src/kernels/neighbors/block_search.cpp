#include "neighbors/block_search.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace brisk::neighbors {
namespace {

// Sparse queries enough to repay spreading out a strip.
constexpr Index most_sparse_block = 32 * most_bounded_queries;

// A part finds its own k nearest, which is wasted unless it has many times as many to choose from.
constexpr Index references_a_neighbor = 16;

Range strips_of(Range references) { return {references.begin / strip_width, ceil_div(references.end, strip_width)}; }

// Calls visit(query, its bounds for the strip) for some queries, which must be in rising order.
template <class Visit>
void bound_strip(Scanner& scanner, Index strip, Rows queries, Visit visit) {
    alignas(cache_line) float bounds[most_bounded_queries * strip_width];
    scanner.set_strip(strip);
    for (Index first = 0; first < queries.size(); first += most_bounded_queries) {
        const Rows some = queries.slice({first, std::min(first + most_bounded_queries, queries.size())});
        scanner.bound(some, bounds);
        for (Index i = 0; i < some.size(); ++i) visit(some[i], bounds + i * strip_width);
    }
}

// Measures up to a strip of references, and offers them.
void offer_exactly(Scanner& scanner, Index query, Rows references, Selection& selection) {
    double distances[strip_width];
    scanner.measure(query, references, distances);
    for (Index j = 0; j < references.size(); ++j) selection.offer(references[j], distances[j]);
}

// Offers each query those of a strip's references that its bounds do not put beyond its radius.
void offer_within(const Space& space, Scanner& scanner, Index strip, Rows queries, Selection* selections) {
    const Rows references = space.strip(strip);
    bound_strip(scanner, strip, queries, [&](Index query, const float* bounds) {
        std::int32_t near[strip_width];
        Index count = 0;
        const float limit = just_above(space.key(selections[query].limit()));
        for (auto left = bounds_below(bounds, references.size(), limit); left != 0; left &= left - 1) {
            near[count++] = references[lowest_bit(left)];
        }
        if (count > 0) offer_exactly(scanner, query, {near, count}, selections[query]);
    });
}

// For a radius or a few queries, neither of which needs shortlists.
Neighbors search_with_selections(Context& context, const Space& space, const Tiles& tiles, const Matrix& queries,
                                 const Request& request) {
    PerWorker<std::unique_ptr<Scanner>> scanners(context, [&] { return space.scanner(); });
    return select_in_tiles(context, tiles, request, [&](Range block, Range part, Selection* selections, int worker) {
        Scanner& scanner = *scanners[worker];
        const std::vector<std::int32_t> everyone = all_rows(block.size());
        scanner.set_queries(queries.row_slice(block), everyone);
        for (Index strip = strips_of(part).begin; strip < strips_of(part).end; ++strip) {
            context.check_interrupt();
            if (queries.rows() > most_unbounded_queries) {
                offer_within(space, scanner, strip, everyone, selections);
            } else {
                for (const Index query : everyone) offer_exactly(scanner, query, space.strip(strip), selections[query]);
            }
        }
    });
}

Neighbors search_with_shortlists(Context& context, const Space& space, const Tiles& tiles, const Matrix& queries,
                                 Rows rows, const Request& request) {
    const std::vector<std::int32_t> places = all_rows(rows.size());
    Answer answer(context, rows.size(), tiles.parts(), request);
    PerWorker<BlockSearch> searches(context, [&] { return BlockSearch(context, space, request); });
    parallel_for(context, tiles.size(), [&](Index tile, int worker) {
        BlockSearch& search = searches[worker];
        std::vector<std::int32_t> everyone = all_rows(tiles.queries(tile).size());
        search.start(queries, rows.slice(tiles.queries(tile)));
        search.scan(strips_of(tiles.references(tile)), everyone);
        search.finish(Rows(places).slice(tiles.queries(tile)), tiles.part(tile), answer);
    });
    return answer.finish();
}

}  // namespace

BlockSearch::BlockSearch(Context& context, const Space& space, const Request& request)
    : context_(context), space_(space), request_(request), scanner_(space.scanner()),
      ranking_(std::make_unique<Ranking>()) {}

void BlockSearch::start(const Matrix& queries, Rows rows) {
    rows_ = rows;
    scanner_->set_queries(queries, rows);
    while (static_cast<Index>(lists_.size()) < rows.size())
        lists_.emplace_back(request_.k, space_, *scanner_, *ranking_);
    for (Index q = 0; q < rows.size(); ++q) restart(q);
}

void BlockSearch::scan(Range strips, std::vector<std::int32_t>& queries) {
    const auto is_final = [&](Index query) { return lists_[query].is_final(); };
    for (Index strip = strips.begin; strip < strips.end && !queries.empty(); ++strip) {
        context_.check_interrupt();
        const Rows references = space_.strip(strip);
        bound_strip(*scanner_, strip, queries,
                    [&](Index query, const float* bounds) { lists_[query].offer(references, bounds); });
        queries.erase(std::remove_if(queries.begin(), queries.end(), is_final), queries.end());
    }
}

void BlockSearch::finish(Rows places, Index part, Answer& answer) {
    for (Index q = 0; q < rows_.size(); ++q) {
        context_.check_interrupt();
        answer.put(places[q], part, lists_[q].finish());
    }
    if (part == 0) context_.progress.done += rows_.size();
}

void append_pieces(Rows rows, Index most, std::vector<Rows>& pieces) {
    for (Index i = 0; i < rows.size(); i += most) pieces.push_back(rows.slice({i, std::min(i + most, rows.size())}));
}

Neighbors search_everywhere(Context& context, const Matrix& references, const Matrix& queries, Rows rows,
                            const Request& request) {
    const std::vector<std::int32_t> numbers = all_rows(references.rows());
    std::vector<Rows> strips;
    append_pieces(numbers, strip_width, strips);
    const std::unique_ptr<Space> space = make_space(context, references, request, strips, rows.size());

    // Reading a reference costs about as much as bounding it for 16 queries.
    const double length = static_cast<double>(references.stored()) / static_cast<double>(references.rows());
    const Index grain = grain_for((length + 8) * (0.3 + 0.02 * static_cast<double>(rows.size())));
    const Index most_in_block = references.is_sparse() ? most_sparse_block : most_dense_block;
    if (request.by_radius() || queries.rows() <= most_unbounded_queries) {
        const Tiles tiles(context, rows.size(), references.rows(), most_in_block, grain);
        return search_with_selections(context, *space, tiles, queries, request);
    }
    const Index least_in_part = std::max(grain, references_a_neighbor * request.k + 2 * strip_width);
    const Tiles tiles(context, rows.size(), references.rows(), most_in_block, least_in_part);
    return search_with_shortlists(context, *space, tiles, queries, rows, request);
}

}  // namespace brisk::neighbors
