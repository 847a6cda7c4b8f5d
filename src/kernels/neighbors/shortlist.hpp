// The references that may yet be among one query's k nearest.
//
// They are admitted and dropped by their bounds alone, and measured exactly only at the end, or
// when bounds cannot tell them apart. So rounding in the bounds can cost time, never a neighbour.
#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "core/simd.hpp"
#include "neighbors/space.hpp"

namespace brisk::neighbors {

// Scratch space for ranking references by their exact distances.
struct Ranking {
    std::vector<double> distances;
    std::vector<Match> ranked;
    MatchSorter sort;
};

class Shortlist {
  public:
    Shortlist(Index k, const Space& space, Scanner& scanner, Ranking& ranking);

    // Starts afresh for one of the scanner's queries. `excluded` is a reference to pass over, or -1.
    void reset(Index query, std::int32_t excluded);

    // Considers the references of a strip, given their bounds.
    void offer(Rows strip, const float* bounds) {
        const std::uint64_t admitted = bounds_below(bounds, strip.size(), limit_);
        if (admitted != 0) admit(strip, bounds, admitted);
    }

    bool has_k() const { return size_ >= k_; }

    // Whether k copies of the query have been found, so that nothing can be nearer.
    bool is_final() const { return limit_ < 0; }

    // The k nearest of the references offered, of which there must have been as many. They lie in the ranking.
    Span<const Match> finish();

  private:
    void admit(Rows strip, const float* bounds, std::uint64_t admitted);
    float cut_for_k() const;
    void drop_by_bounds();
    void keep_k_exactly();

    Index k_;
    Index full_;  // the size at which it is time to drop some
    const Space* space_;
    Scanner* scanner_;
    Ranking* ranking_;
    Index query_ = 0;
    std::int32_t excluded_ = -1;

    float limit_ = 0;  // a reference whose key is not below this is not needed
    Index size_ = 0;
    Buffer<float> bounds_;  // never negative
    Buffer<std::int32_t> rows_;
};

}  // namespace brisk::neighbors
