#include "tree/ranks.hpp"

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "tree/rank_stages.hpp"

namespace brisk::tree {
namespace {

// The records of these rows stay cached while each of their columns is written in turn.
constexpr Index rows_a_tile = 256;
// Where rows are few, a task takes a part of each record: enough cache lines that few are shared.
constexpr Index least_columns_a_task = 512;

bool needs_two_bytes(const Column& column) { return column.levels > 256; }

template <class Narrow>
void write_ranks(const CodedColumn& coded, Range rows, std::uint8_t* first, Index stride) {
    const std::uint16_t *codes = coded.codes, *rank_of_code = coded.rank_of_code.data();
    for (Index row = rows.begin; row < rows.end; ++row) {
        const auto rank = static_cast<Narrow>(rank_of_code[codes[row]]);
        std::memcpy(first + row * stride, &rank, sizeof rank);
    }
}

// Lays the coded columns out as one record a row, so that a node of few rows reads few cache lines.
void pack(Context& context, Span<const CodedColumn> coded, Ranks& ranks) {
    std::vector<std::pair<Index, Index>> offsets;  // of a column, in the record
    Index stride = 0;
    for (Index j = 0; j < coded.size(); ++j) {
        if (coded[j].rank_of_code.empty()) continue;
        offsets.emplace_back(j, stride);
        stride += needs_two_bytes(ranks.columns[j]) ? 2 : 1;
    }
    const Index rows = ranks.x.rows();
    ranks.packed = Buffer<std::uint8_t>(rows * stride + static_cast<Index>(sizeof(Rank)));
    ranks.packed_columns = static_cast<Index>(offsets.size());
    for (const auto& [j, offset] : offsets) {
        Column& column = ranks.columns[j];
        column.ranks = {&ranks.packed[offset], stride, needs_two_bytes(column) ? 0xffffu : 0xffu};
        column.first_slot = ranks.packed_slots;
        ranks.packed_slots += padded<double>(column.levels);
    }
    const Chunks down(rows, std::max(rows_a_tile, grain_for(0.5 * static_cast<double>(stride))));
    const Chunks across(ranks.packed_columns, least_columns_a_task, Chunks::default_most / down.size());
    parallel_for(context, down.size() * across.size(), [&](Index task, int) {
        const Range part = down[task / across.size()];
        const auto own = Span<const std::pair<Index, Index>>(offsets).slice(across[task % across.size()]);
        for (Index begin = part.begin; begin < part.end; begin += rows_a_tile) {
            const Range tile{begin, std::min(begin + rows_a_tile, part.end)};
            for (const auto& [j, offset] : own) {
                const auto write =
                    needs_two_bytes(ranks.columns[j]) ? write_ranks<std::uint16_t> : write_ranks<std::uint8_t>;
                write(coded[j], tile, &ranks.packed[offset], stride);
            }
        }
    });
}

void check_values(Context& context, const Ranks& ranks) {
    for (Index j = 0; j < ranks.x.cols(); ++j) {
        const Column& column = ranks.columns[j];
        for (const double value : column.values) {
            if (std::isinf(value)) require_finite(context, ranks.x, "X", Missing::allowed);
            if (!column.categorical || std::isnan(value)) continue;
            require(value >= 0 && value <= std::numeric_limits<std::int32_t>::max() && value == std::floor(value),
                    "Categorical column ", j, " holds ", value, ", which is not a code.");
        }
    }
}

void rank_dense(Context& context, const RankOptions& options, Ranks& ranks) {
    const Index rows = ranks.x.rows(), columns = ranks.x.cols();
    Buffer<std::uint16_t> codes(rows * columns);  // a column that is sorted instead touches few of its pages
    std::vector<CodedColumn> coded(columns);
    for (Index j = 0; j < columns; ++j) coded[j].codes = &codes[j * rows];
    rank_by_hashing(context, options, ranks, coded);
    rank_by_sorting(context, options, ranks, coded);
    check_values(context, ranks);
    pack(context, coded, ranks);
}

}  // namespace

Ranks rank_columns(Context& context, const Matrix& x, const RankOptions& options) {
    constexpr Index most = std::numeric_limits<Row>::max() / 2;
    require(x.rows() > 0 && x.cols() > 0, "Input X is empty.");
    require(x.rows() <= most && x.cols() <= most, "A tree takes at most ", most, " rows, and as many columns.");
    require(options.categorical.empty() || options.categorical.size() == x.cols(), "X has ", x.cols(),
            " columns, but there are ", options.categorical.size(), " categorical flags.");
    require(options.weights.empty() || options.weights.size() == x.rows(), "There must be a weight for each row of X.");
    require(options.max_bins == 0 || (options.max_bins >= 2 && options.max_bins <= 0xffff),
            "max_bins must be from 2 to 65535.");
    Ranks ranks;
    ranks.x = x;
    const bool has_categories = std::count(options.categorical.begin(), options.categorical.end(), true) != 0;
    if (options.spare_numbers && options.max_bins == 0 && !has_categories) {
        require_finite(context, x, "X", Missing::allowed);
        if (x.is_sparse()) transpose(context, x, ranks.sparse);
        return ranks;
    }
    ranks.columns.resize(x.cols());
    for (Index j = 0; j < options.categorical.size(); ++j) {
        ranks.columns[j].categorical = options.categorical[j];
        require(!x.is_sparse() || !options.categorical[j], "Sparse X cannot have categorical columns.");
    }
    if (x.is_sparse()) {
        rank_sparse(context, ranks);
    } else {
        rank_dense(context, options, ranks);
    }
    return ranks;
}

void Ranks::gather(Index column, Span<const Row> rows, Rank* out) const {
    if (!x.is_sparse()) {
        const RankReader reader = columns[column].ranks;
        for (Index i = 0; i < rows.size(); ++i) out[i] = reader[rows[i]];
        return;
    }
    const Range stored = sparse.stored(column);
    if (stored.size() < rows.size()) {
        std::fill_n(out, rows.size(), columns[column].zero_rank);
        for (Index k = stored.begin; k < stored.end; ++k) {
            const Index place = find_sorted(rows.data(), {0, rows.size()}, sparse.by_column[k].row);
            if (place != not_found) out[place] = sparse.by_column[k].rank;
        }
        return;
    }
    x.visit_sparse([&](auto csr) {
        for (Index i = 0; i < rows.size(); ++i) {
            const Index place = find_sorted(csr.columns, csr.entries(rows[i]), column);
            const Rank rank = place == not_found ? stored_zero : sparse.by_row[place];
            out[i] = rank == stored_zero ? columns[column].zero_rank : rank;
        }
    });
}

void Ranks::read(Index column, Span<const Row> rows, double* out, Index step) const {
    x.visit([=](auto form) {
        for (Index i = 0; i < rows.size(); ++i) out[i * step] = value_at(form, rows[i], column);
    });
}

}  // namespace brisk::tree
