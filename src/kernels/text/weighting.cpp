#include "text/weighting.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "text/growing.hpp"
#include "text/row_sorter.hpp"

namespace brisk::text {
namespace {

constexpr double nanoseconds_an_entry = 1;

// Nearly all counts are small whole numbers, whose logarithms are looked up.
constexpr int tabled_counts = 256;

const std::array<double, tabled_counts> damped_counts = [] {
    std::array<double, tabled_counts> table{};  // a stored zero stays zero
    for (int count = 1; count < tabled_counts; ++count) table[count] = 1 + std::log(count);
    return table;
}();

double damp(double count) {
    require(count >= 0, "sublinear_tf takes the logarithm of each count, but X holds a negative one.");
    const bool is_tabled = count < tabled_counts && count == static_cast<int>(count);
    return is_tabled ? damped_counts[static_cast<int>(count)] : 1 + std::log(count);
}

// The sum of f over the values, where f(0) is 0.
template <class F>
double sum_of(Span<const double> values, F f) {
    Batch<double> sums(0);
    Index i = 0;
    for (; i + lanes<double> <= values.size(); i += lanes<double>) sums += f(load(&values[i]));
    return xsimd::reduce_add(sums + f(load_first(values.data() + i, values.size() - i)));
}

double norm_of(Span<const double> values, Norm norm) {
    if (norm == Norm::l1) return sum_of(values, [](Batch<double> x) { return xsimd::abs(x); });
    const double squares = sum_of(values, [](Batch<double> x) { return x * x; });
    if (std::isnormal(squares)) return std::sqrt(squares);
    // The squares overflowed or vanished, or the row is all zeros.
    return std::accumulate(values.begin(), values.end(), 0.0, [](double a, double b) { return std::hypot(a, b); });
}

void divide(Span<double> values, double divisor) {
    if (divisor == 0) return;
    for (double& value : values) value /= divisor;
}

Chunks row_chunks(const Matrix& x, Index least_entries, Index most) {
    return {x.rows(), ceil_div(least_entries * x.rows(), x.stored() + 1), most};
}

// Reads one row of a matrix after another, in the order of its columns.
class RowReader {
  public:
    explicit RowReader(Index width) : sorter_(width) {}

    template <class T, class I>
    Span<double> read(Span<const T> values, const I* columns, Column* sorted_columns) {
        const Index size = values.size();
        const Span<double> row(row_.room(size), size);
        if (std::is_sorted(columns, columns + size)) {
            std::copy_n(columns, size, sorted_columns);
            std::copy(values.begin(), values.end(), row.data());
            return row;
        }
        // Each entry carries its place, in lieu of a count.
        const Span<Entry> entries(entries_.room(size), size);
        for (Column k = 0; k < size; ++k) entries[k] = {static_cast<Column>(columns[k]), k};
        sorter_.sort(entries, sorted_columns, row.data());
        for (double& value : row) value = values[static_cast<Index>(value)];
        return row;
    }

  private:
    RowSorter sorter_;
    Growing<Entry> entries_;
    Growing<double> row_;
};

}  // namespace

void weigh_row(Span<double> values, const Column* columns, double length, const Weighting& weighting) {
    if (weighting.sublinear) std::transform(values.begin(), values.end(), values.begin(), damp);
    if (weighting.per_length) divide(values, length);
    if (!weighting.idf.empty()) {
        for (Index i = 0; i < values.size(); ++i) values[i] *= weighting.idf[columns[i]];
    }
    if (weighting.norm != Norm::none) divide(values, norm_of(values, weighting.norm));
}

template <class T>
void weigh(Context& context, const Matrix& counts, const Weighting& weighting, Span<Column> columns, Span<T> out) {
    require(counts.is_sparse() && std::min(columns.size(), out.size()) >= counts.stored(),
            "The counts must be sparse, and fit their output.");
    require(weighting.idf.empty() || weighting.idf.size() == counts.cols(), "idf_ has ", weighting.idf.size(),
            " values, but X has ", counts.cols(), " features.");
    require_finite(context, counts);
    PerWorker<RowReader> readers(context, [&] { return RowReader(counts.cols()); });
    const Chunks chunks = row_chunks(counts, grain_for(nanoseconds_an_entry), Chunks::default_most);
    parallel_for(context, chunks, [&](Range rows, int worker) {
        counts.visit_sparse([&](auto x) {
            for (Index i = rows.begin; i < rows.end; ++i) {
                const Range entries = x.entries(i);
                Column* const row_columns = columns.data() + entries.begin;
                const Span<double> row = readers[worker].read(Span(x.values + entries.begin, entries.size()),
                                                              x.columns + entries.begin, row_columns);
                const double length = weighting.per_length ? norm_of(row, Norm::l1) : 0;
                weigh_row(row, row_columns, length, weighting);
                std::copy(row.begin(), row.end(), out.data() + entries.begin);
            }
        });
    });
}

Buffer<std::int64_t> document_frequencies(Context& context, const Matrix& counts) {
    require(counts.is_sparse(), "The counts must be sparse.");
    require_finite(context, counts);
    // A chunk has a count for every column, so it should have several entries for each.
    const Index least_entries = std::max(grain_for(nanoseconds_an_entry), 4 * counts.cols());
    const Chunks chunks = row_chunks(counts, least_entries, context.threads());
    Buffer<std::int64_t> frequencies(counts.cols()), parts;
    parallel_sum(context, chunks, parts, frequencies, [&](Range rows, Span<std::int64_t> part, int) {
        counts.visit_sparse([&](auto x) {
            const Index end = x.starts[rows.end];
            for (Index k = x.starts[rows.begin]; k < end; ++k) part[x.columns[k]] += x.values[k] != 0;
        });
    });
    return frequencies;
}

template void weigh(Context&, const Matrix&, const Weighting&, Span<Column>, Span<float>);
template void weigh(Context&, const Matrix&, const Weighting&, Span<Column>, Span<double>);

}  // namespace brisk::text
