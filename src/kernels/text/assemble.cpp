#include "text/assemble.hpp"

#include "core/errors.hpp"
#include "text/growing.hpp"
#include "text/row_sorter.hpp"

namespace brisk::text {
namespace {

struct Workspace {
    RowSorter sorter;
    Growing<double> weights;
};

}  // namespace

Buffer<std::int64_t> document_frequencies(const Rows& rows, Index width) {
    Buffer<std::int64_t> frequencies(width, 0);
    for (const Row& row : rows.rows) {
        for (const Entry entry : row.entries) ++frequencies[entry.number];
    }
    return frequencies;
}

Buffer<std::int64_t> row_starts(const Rows& rows) {
    Buffer<std::int64_t> starts(static_cast<Index>(rows.rows.size()) + 1);
    starts[0] = 0;
    for (Index i = 1; i < starts.size(); ++i) starts[i] = starts[i - 1] + rows.rows[i - 1].entries.size();
    return starts;
}

template <class T>
void assemble(Context& context, const Rows& rows, Index width, const Weighting& weighting,
              Span<const std::int64_t> starts, Span<Column> columns, Span<T> values) {
    require(weighting.idf.empty() || weighting.idf.size() == width, "idf_ has ", weighting.idf.size(),
            " values, but the vocabulary has ", width, " terms.");
    PerWorker<Workspace> workspaces(context, [width] { return Workspace{RowSorter(width), {}}; });
    parallel_for(context, rows.chunks(), [&](Range range, int worker) {
        Workspace& work = workspaces[worker];
        for (Index i = range.begin; i < range.end; ++i) {
            const Row& row = rows.rows[i];
            Column* const row_columns = columns.data() + starts[i];
            const Span<double> weights(work.weights.room(row.entries.size()), row.entries.size());
            work.sorter.sort(row.entries, row_columns, weights.data());
            if (weighting.binary) std::fill(weights.begin(), weights.end(), 1.0);
            weigh_row(weights, row_columns, row.length, weighting);
            std::transform(weights.begin(), weights.end(), values.data() + starts[i],
                           [](double weight) { return static_cast<T>(weight); });
        }
    });
}

template void assemble(Context&, const Rows&, Index, const Weighting&, Span<const std::int64_t>, Span<Column>,
                       Span<float>);
template void assemble(Context&, const Rows&, Index, const Weighting&, Span<const std::int64_t>, Span<Column>,
                       Span<double>);
template void assemble(Context&, const Rows&, Index, const Weighting&, Span<const std::int64_t>, Span<Column>,
                       Span<std::int64_t>);

}  // namespace brisk::text
