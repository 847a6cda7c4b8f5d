#include "neighbors/search.hpp"

#include "neighbors/block_search.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/selection.hpp"
#include "neighbors/termwise.hpp"

namespace brisk::neighbors {
namespace {

template <class T>
void offer_row(Dense<const T> distances, Index row, Selection& selection) {
    for (Index j = 0; j < distances.cols; ++j) selection.offer(j, distances(row, j));
}

template <class T, class I>
void offer_row(Csr<T, I> distances, Index row, Selection& selection) {
    for (Index e = distances.starts[row]; e < distances.starts[row + 1]; ++e) {
        selection.offer(distances.columns[e], distances.values[e]);
    }
}

Neighbors search_precomputed(Context& context, const Matrix& distances, const Request& request) {
    require_finite(context, distances);
    const Index row_length = distances.stored() / distances.rows();
    const Tiles tiles(distances.rows(), distances.cols(), grain_for(100 + static_cast<double>(row_length)));
    return select_in_tiles(context, tiles, request, [&](Range rows, Range, Selection* selections, int) {
        distances.visit([&](auto form) {
            for (Index i = 0; i < rows.size(); ++i) offer_row(form, rows.begin + i, selections[i]);
        });
    });
}

}  // namespace

Neighbors search(Context& context, const Matrix& references, Span<const double> tree, const Matrix& queries,
                 const Request& request) {
    require(references.rows() > 0 && queries.rows() > 0, "A search needs references and queries.");
    require(!request.by_radius() || request.radii.size() == 1 || request.radii.size() == queries.rows(), "There are ",
            request.radii.size(), " radii for ", queries.rows(), " queries.");
    require_searchable(request.metric == Metric::precomputed ? queries.cols() : references.rows(), request);
    if (request.metric == Metric::precomputed) return search_precomputed(context, queries, request);
    if (!tree.empty()) return search_tree(context, tree, references.rows(), queries, request);
    require(queries.cols() == references.cols(), "The queries have ", queries.cols(), " columns, not ",
            references.cols(), ".");
    if (request.map) {
        require(has_bounds(request.metric), "This metric needs the images themselves.");
        request.map->require_fits(references);
    }
    if (!has_bounds(request.metric)) return search_termwise(context, references, queries, request);
    require(queries.is_sparse() || !references.is_sparse(), "Sparse references need sparse queries.");
    require_finite(context, queries);
    return search_everywhere(context, references, queries, all_rows(queries.rows()), request);
}

}  // namespace brisk::neighbors
