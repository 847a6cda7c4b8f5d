#include "neighbors/selection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace brisk::neighbors {
namespace {

// Up to this many matches, insertion is the quickest sort.
constexpr Index most_inserted = 24;

// How far the buckets reach below the greatest distance, in multiples of how far the mean is below it.
constexpr double spread_in_buckets = 5;

// With fewer queries, a block does not repay bringing the references into cache.
constexpr Index least_shared_block = 48;

void sort_by_insertion(Span<Match> matches) {
    for (Index i = 1; i < matches.size(); ++i) {
        const Match match = matches[i];
        Index hole = i;
        for (; hole > 0 && match < matches[hole - 1]; --hole) matches[hole] = matches[hole - 1];
        matches[hole] = match;
    }
}

Index block_count(Index queries, Index most_in_block, Index threads) {
    const Index least = ceil_div(queries, most_in_block);
    return std::max(least, std::min(round_up(least, threads), queries / least_shared_block));
}

}  // namespace

// Deals the matches into buckets of equal width, two for each, and then mends the order within those.
void MatchSorter::operator()(std::vector<Match>& matches) {
    const Index count = matches.size(), buckets = 2 * count;
    if (count <= most_inserted) return sort_by_insertion(matches);
    double least = matches[0].distance, high = least, sum = 0;
    for (const Match& match : matches) {
        least = std::min(least, match.distance);
        high = std::max(high, match.distance);
        sum += match.distance;
    }
    // In many dimensions most distances are near the greatest, so a few that are far lower share the first bucket.
    const double low = std::max(least, high - spread_in_buckets * (high - sum / static_cast<double>(count)));
    const double density = static_cast<double>(buckets - 1) / (high - low);
    if (!(std::isnormal(density) && density > 0)) return std::sort(matches.begin(), matches.end());
    const auto bucket = [&](const Match& match) {
        return static_cast<Index>(std::max(match.distance - low, 0.0) * density);
    };

    ends_.assign(buckets, 0);
    for (const Match& match : matches) ++ends_[bucket(match)];
    std::int32_t total = 0, fullest = 0;
    for (std::int32_t& end : ends_) {
        fullest = std::max(fullest, end);
        total += std::exchange(end, total);
    }
    dealt_.resize(count);
    for (const Match& match : matches) dealt_[ends_[bucket(match)]++] = match;
    matches.swap(dealt_);
    for (Index b = 0, begin = 0; fullest > most_inserted && b < buckets; begin = ends_[b++]) {
        if (ends_[b] - begin > most_inserted) std::sort(matches.begin() + begin, matches.begin() + ends_[b]);
    }
    sort_by_insertion(matches);
}

void Selection::reset(const Request& request, Index query) {
    k_ = request.k;
    excluded_ = request.self == Self::excluded ? query : -1;
    worst_ = {request.radius(query), std::numeric_limits<std::int32_t>::max()};
    matches_.clear();
}

void Selection::keep_k() {
    std::nth_element(matches_.begin(), matches_.begin() + k_ - 1, matches_.end());
    matches_.resize(k_);
    worst_ = matches_.back();
}

Span<const Match> Selection::finish(MatchSorter& sort) {
    sort(matches_);
    const Index count = matches_.size();
    return {matches_.data(), k_ == Request::all ? count : std::min(count, k_)};
}

Tiles::Tiles(const Context& context, Index queries, Index references, Index most_in_block, Index least_in_part)
    : all_queries_(queries),
      parts_(references, least_in_part, queries <= most_in_block ? context.threads() : 1, strip_width),
      blocks_(queries, 1, block_count(queries, most_in_block, ceil_div(context.threads(), parts_.size()))) {}

Tiles::Tiles(Index queries, Index references, Index least_in_block)
    : all_queries_(queries), parts_(references, 1, 1), blocks_(queries, least_in_block, queries) {}

Answer::Answer(Context& context, Index queries, Index parts, const Request& request)
    : context_(context), queries_(queries), parts_(parts), request_(request) {
    context.progress.done = 0;
    context.progress.total = queries;
    if (request.by_radius() || parts > 1) held_.resize(queries * parts);
    if (!request.by_radius()) {
        found_.rows = Buffer<std::int32_t>(queries * request.k);
        found_.distances = Buffer<double>(queries * request.k);
    }
}

void Answer::put(Index query, Index part, Span<const Match> matches) {
    if (held_.empty()) return write(query, matches);
    held_[query * parts_ + part].assign(matches.begin(), matches.end());
}

void Answer::write(Index query, Span<const Match> matches) {
    const Index first = request_.by_radius() ? found_.starts[query] : query * request_.k;
    const Index count = request_.by_radius() ? matches.size() : request_.k;
    for (Index j = 0; j < count; ++j) {
        const Match match = j < matches.size() ? matches[j] : Match{std::numeric_limits<double>::infinity(), -1};
        found_.rows[first + j] = match.row;
        found_.distances[first + j] = match.distance;
    }
}

Neighbors Answer::finish() {
    if (request_.by_radius()) {
        found_.starts = Buffer<Index>(queries_ + 1, 0);
        Index total = 0;
        for (Index query = 0; query < queries_; ++query) {
            for (Index part = 0; part < parts_; ++part) total += held_[query * parts_ + part].size();
            found_.starts[query + 1] = total;
        }
        found_.rows = Buffer<std::int32_t>(total);
        found_.distances = Buffer<double>(total);
    }
    if (held_.empty()) return std::move(found_);
    const double nanoseconds = 20 + 3 * static_cast<double>(found_.rows.size() / queries_);
    parallel_for(context_, Chunks(queries_, grain_for(nanoseconds)), [&](Range queries, int) {
        for (Index query = queries.begin; query < queries.end; ++query) {
            std::vector<Match> matches = std::move(held_[query * parts_]);
            for (Index part = 1; part < parts_; ++part) {
                const std::vector<Match>& more = held_[query * parts_ + part];
                const auto added = matches.insert(matches.end(), more.begin(), more.end());
                std::inplace_merge(matches.begin(), added, matches.end());
            }
            write(query, matches);
        }
    });
    return std::move(found_);
}

Neighbors select_in_tiles(Context& context, const Tiles& tiles, const Request& request, const TileScan& scan) {
    Answer answer(context, tiles.all_queries(), tiles.parts(), request);
    PerWorker<std::pair<std::vector<Selection>, MatchSorter>> scratch(context);
    parallel_for(context, tiles.size(), [&](Index tile, int worker) {
        auto& [selections, sorter] = scratch[worker];
        const Range queries = tiles.queries(tile);
        selections.resize(std::max<Index>(selections.size(), queries.size()));
        for (Index q = 0; q < queries.size(); ++q) selections[q].reset(request, queries.begin + q);
        scan(queries, tiles.references(tile), selections.data(), worker);
        for (Index q = 0; q < queries.size(); ++q) {
            answer.put(queries.begin + q, tiles.part(tile), selections[q].finish(sorter));
        }
        if (tiles.part(tile) == 0) context.progress.done += queries.size();
    });
    return answer.finish();
}

}  // namespace brisk::neighbors
