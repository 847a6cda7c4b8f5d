// A sparse matrix stays sparse: only its stored values get ranks, and each column notes that of zero.
#include "core/parallel.hpp"
#include "tree/rank_stages.hpp"

namespace brisk::tree {

void transpose(Context& context, const Matrix& x, SparseRanks& sparse) {
    // Each column's start lies one cell late while it is filled, and ends up as the next one's.
    std::vector<Index>& starts = sparse.starts;
    starts.assign(x.cols() + 2, 0);
    x.visit_sparse([&](auto csr) {
        for (Index k = csr.starts[0]; k < csr.starts[csr.rows]; ++k) starts[csr.columns[k] + 2] += csr.values[k] != 0;
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        sparse.unranked = Buffer<StoredValue>(starts.back());
        for (Row row = 0; row < csr.rows; ++row) {
            context.check_interrupt();
            const Range entries = csr.entries(row);
            for (Index k = entries.begin; k < entries.end; ++k) {
                if (csr.values[k] == 0) continue;
                sparse.unranked[starts[csr.columns[k] + 1]++] = {csr.values[k], row,
                                                                 static_cast<std::int32_t>(k - entries.begin)};
            }
        }
    });
    starts.pop_back();
}

void rank_sparse(Context& context, Ranks& ranks) {
    const Matrix& x = ranks.x;
    SparseRanks& sparse = ranks.sparse;
    require_finite(context, x, "X", Missing::allowed);
    transpose(context, x, sparse);
    const Buffer<StoredValue> unranked = std::move(sparse.unranked);
    Buffer<Index> row_starts(x.rows() + 1);
    x.visit_sparse([&](auto csr) { std::copy_n(csr.starts, row_starts.size(), row_starts.data()); });
    sparse.by_row = Buffer<Rank>(row_starts[x.rows()], stored_zero);
    sparse.by_column = Buffer<RankedRow>(unranked.size());
    sparse.values = Buffer<double>(unranked.size() + x.cols());

    PerWorker<ColumnSorter> sorters(context);
    const double values_a_column = static_cast<double>(unranked.size()) / static_cast<double>(x.cols());
    parallel_for(context, Chunks(x.cols(), grain_for(20 + 20 * values_a_column)), [&](Range part, int worker) {
        ColumnSorter& sorter = sorters[worker];
        for (Index j = part.begin; j < part.end; ++j) {
            const Span<const StoredValue> stored = Span<const StoredValue>(unranked).slice(sparse.stored(j));
            RankedRow* sorted = sparse.by_column.data() + sparse.starts[j];
            ranks.columns[j] = sorter.rank_stored(stored, sorted, &sparse.values[sparse.starts[j] + j]);
            for (Index i = 0; i < stored.size(); ++i) {
                sparse.by_row[row_starts[sorted[i].row] + stored[sorter.origin(i)].place] = sorted[i].rank;
            }
        }
    });
}

}  // namespace brisk::tree
