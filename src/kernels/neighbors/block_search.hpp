// The search through a space's bounds, in which a block of queries meets the references a strip at a time.
#pragma once

#include <memory>
#include <vector>

#include "neighbors/selection.hpp"
#include "neighbors/shortlist.hpp"
#include "neighbors/space.hpp"

namespace brisk::neighbors {

// One thread's search for the k nearest to a block of queries, which it knows by their positions.
class BlockSearch {
  public:
    BlockSearch(Context& context, const Space& space, const Request& request);

    void start(const Matrix& queries, Rows rows);
    void restart(Index query) { lists_[query].reset(query, request_.self == Self::excluded ? rows_[query] : -1); }
    bool has_k(Index query) const { return lists_[query].has_k(); }

    // Offers some strips to some queries, which must be in rising order.
    void scan(Range strips, std::vector<std::int32_t>& queries);

    // Puts each query's neighbours in its place in the answer.
    void finish(Rows places, Index part, Answer& answer);

  private:
    Context& context_;
    const Space& space_;
    Request request_;
    std::unique_ptr<Scanner> scanner_;
    std::unique_ptr<Ranking> ranking_;
    std::vector<Shortlist> lists_;
    Rows rows_;
};

// Cuts `rows` into pieces of `most`, and a shorter last one.
void append_pieces(Rows rows, Index most, std::vector<Rows>& pieces);

// The exact neighbours of some rows of `queries`, in the order given. By radius they must be all its rows.
Neighbors search_everywhere(Context& context, const Matrix& references, const Matrix& queries, Rows rows,
                            const Request& request);

}  // namespace brisk::neighbors
