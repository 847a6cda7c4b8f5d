// A sparse matrix stays sparse: only its stored values get ranks, and each column notes that of zero.
#include "core/parallel.hpp"
#include "tree/rank_stages.hpp"

namespace brisk::tree {
namespace {

struct StoredValue {
    double value;
    Index place;  // among the matrix's values
    Row row;
};

struct Scratch {
    ColumnSorter sorter;
    Buffer<std::uint32_t> list;
};

// Groups the values by column, and sets each column's range of them.
template <class T, class I>
Buffer<StoredValue> transpose(Context& context, Csr<T, I> x, std::vector<Column>& columns) {
    std::vector<Index> next(columns.size());
    for (Index k = x.starts[0]; k < x.starts[x.rows]; ++k) ++next[x.columns[k]];
    for (Index j = 0, begin = 0; j < x.cols; ++j) {
        columns[j].stored = {begin, begin + next[j]};
        next[j] = std::exchange(begin, columns[j].stored.end);
    }
    Buffer<StoredValue> stored(x.nonzeros());
    for (Row row = 0; row < x.rows; ++row) {
        context.check_interrupt();
        for (Index k = x.starts[row]; k < x.starts[row + 1]; ++k) stored[next[x.columns[k]]++] = {x.values[k], k, row};
    }
    return stored;
}

// Zero always has a rank. Zeros that are stored get that rank, and are left out of `by_column`.
void rank_column(Span<const StoredValue> stored, Scratch& scratch, Column& column, double* values,
                 SparseRanks& sparse) {
    scratch.list.make_room(stored.size());
    const Span<std::uint32_t> list(scratch.list.data(), stored.size());
    for (Index i = 0; i < stored.size(); ++i) list[i] = sort_key(stored[i].value);
    if (!list.empty()) scratch.sorter.sort(list, false, [&](Index i) { return stored[i].value; });

    Rank levels = 0;
    bool zero_ranked = false;
    const auto rank_zero = [&] {
        if (std::exchange(zero_ranked, true)) return;
        column.zero_rank = levels;
        values[levels++] = 0;
    };
    column.stored.end = column.stored.begin;
    for (const Entry entry : list) {
        const StoredValue& item = stored[position_of(entry)];
        if (item.value >= 0) rank_zero();
        if (item.value != 0 && starts_rank(entry)) values[levels++] = item.value;
        const Rank rank = levels - 1;
        sparse.by_row[item.place] = rank;
        if (item.value != 0) sparse.by_column[column.stored.end++] = {rank, item.row};
    }
    rank_zero();
    column.levels = levels;
    column.has_missing = std::isnan(values[0]);
}

}  // namespace

void rank_sparse(Context& context, Ranks& ranks) {
    require_finite(context, ranks.x, "X", Missing::allowed);
    const Buffer<StoredValue> stored =
        ranks.x.visit_sparse([&](auto x) { return transpose(context, x, ranks.columns); });
    ranks.sparse.by_row = Buffer<Rank>(ranks.x.visit_sparse([](auto x) { return Index{x.starts[x.rows]}; }));
    ranks.sparse.by_column = Buffer<RankedRow>(stored.size());
    ranks.sparse.values = Buffer<double>(stored.size() + ranks.x.cols());

    PerWorker<Scratch> scratch(context);
    const double values_a_column = static_cast<double>(stored.size()) / static_cast<double>(ranks.x.cols());
    parallel_for(context, Chunks(ranks.x.cols(), grain_for(50 + 20 * values_a_column)), [&](Range part, int worker) {
        for (Index j = part.begin; j < part.end; ++j) {
            Column& column = ranks.columns[j];
            rank_column(Span<const StoredValue>(stored).slice(column.stored), scratch[worker], column,
                        &ranks.sparse.values[column.stored.begin + j], ranks.sparse);
        }
    });
}

}  // namespace brisk::tree
