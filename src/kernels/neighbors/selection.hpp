// Choosing among exact distances, and gathering every task's choices into one answer.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/parallel.hpp"
#include "neighbors/search.hpp"

namespace brisk::neighbors {

// References are met a strip at a time, and each query's bounds for a strip make one 64-bit mask.
inline constexpr Index strip_width = 64;

struct Match {
    double distance;
    std::int32_t row;

    bool operator<(const Match& other) const {
        return distance != other.distance ? distance < other.distance : row < other.row;
    }
};

// Sorts in linear time, unless the distances are very unevenly spread.
class MatchSorter {
  public:
    void operator()(std::vector<Match>& matches);

  private:
    std::vector<Match> dealt_;
    std::vector<std::int32_t> ends_;
};

// What a request asks for, of the matches offered for one query, which may come in any order.
class Selection {
  public:
    void reset(const Request& request, Index query);

    // Nothing further away is needed.
    double limit() const { return worst_.distance; }

    void offer(Index row, double distance) {
        const Match match{distance, static_cast<std::int32_t>(row)};
        if (!(match < worst_) || row == excluded_) return;
        matches_.push_back(match);
        if (static_cast<Index>(matches_.size()) == 2 * k_) keep_k();
    }

    Span<const Match> finish(MatchSorter& sort);

  private:
    void keep_k();

    Index k_ = Request::all;
    Index excluded_ = -1;
    Match worst_{};
    std::vector<Match> matches_;
};

// The tasks of a search, in each of which a block of queries meets a part of the references. Queries
// too few to share out all meet each part. The search is exact, so no result depends on the cuts.
class Tiles {
  public:
    // Parts are cut between strips, so one may be up to two strips short of `least_in_part`.
    Tiles(const Context& context, Index queries, Index references, Index most_in_block, Index least_in_part);

    // Blocks of queries that each meet all references.
    Tiles(Index queries, Index references, Index least_in_block);

    Index size() const { return blocks_.size() * parts(); }
    Index parts() const { return parts_.size(); }
    Index all_queries() const { return all_queries_; }
    Index part(Index tile) const { return tile % parts(); }
    Range queries(Index tile) const { return blocks_[tile / parts()]; }
    Range references(Index tile) const { return parts_[part(tile)]; }

  private:
    Index all_queries_;
    Chunks parts_, blocks_;
};

// The answer, while it is being found. It starts the call's progress, which is counted in queries.
class Answer {
  public:
    Answer(Context& context, Index queries, Index parts, const Request& request);

    // Takes a query's sorted matches among one part of the references. Threads may put different ones at once.
    void put(Index query, Index part, Span<const Match> matches);

    Neighbors finish();

  private:
    void write(Index query, Span<const Match> matches);

    Context& context_;
    Index queries_, parts_;
    Request request_;
    std::vector<std::vector<Match>> held_;  // for each query and part, unless they can be written at once
    Neighbors found_;
};

// Offers a tile's references to its queries, which have a selection each.
using TileScan = std::function<void(Range queries, Range references, Selection* selections, int worker)>;

Neighbors select_in_tiles(Context& context, const Tiles& tiles, const Request& request, const TileScan& scan);

}  // namespace brisk::neighbors
