// The one sort: every value is replaced by its rank among the distinct values of its column.
//
// Ranks order the rows exactly as the values do, in as little as a byte, and they are all that the
// split search reads. Nothing changes them, so any number of trees and threads can share them.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"
#include "tree/lookup.hpp"
#include "tree/tree.hpp"

namespace brisk::tree {

using Rank = std::uint32_t;

// A sorted list holds rows in order of rank. An entry is twice a row's position, plus 1 if the
// row is the first with its rank.
using Entry = std::uint32_t;

constexpr Entry make_entry(Index position, bool starts_rank) { return static_cast<Entry>(position) << 1 | starts_rank; }
constexpr Index position_of(Entry entry) { return entry >> 1; }
constexpr Index starts_rank(Entry entry) { return entry & 1; }

struct RankOptions {
    // A flag for each column, or none. A categorical column holds whole codes from 0, or NaN.
    Span<const bool> categorical;
    // Unless 0, a dense numeric column with more values is cut into this many bins of about equal
    // weight, and a bin is one rank. From 2 to 65,535.
    Index max_bins = 0;
    // The rows' weights, for those bins. Empty if all are 1.
    Span<const double> weights;
    // Keep the sorted list of each numeric column that has many values. A tree that looks at every
    // column then never sorts again, but its grower holds a copy of the lists.
    bool keep_lists = false;
    // Rank nothing if the matrix is all numeric and not cut into bins. Nodes then search its values.
    bool spare_numbers = false;
};

// Reads one dense column. A single load of four bytes serves ranks of any width.
struct RankReader {
    const std::uint8_t* first = nullptr;
    Index stride = 0;
    Rank mask = 0;

    Rank operator[](Index row) const {
        Rank bytes;
        std::memcpy(&bytes, first + row * stride, sizeof bytes);
        return bytes & mask;
    }
};

inline constexpr Index none = -1;

struct Column {
    Index levels = 0;          // the number of ranks
    bool has_missing = false;  // if so, NaN is rank 0
    bool categorical = false;
    Rank zero_rank = 0;  // of what a sparse column leaves out

    // Columns with few levels are packed: the ranks of a row lie together, with one stride for all.
    RankReader ranks;
    Index first_slot = none;  // a packed column's place in a table that has a slot for each of their levels
    Index list = none;        // the number of its sorted list

    // The value of each rank, in a packed or categorical column. In a column of bins these
    // are the highest values, and `lowest` is set too.
    std::vector<double> values;
    std::vector<double> lowest;

    bool is_packed() const { return first_slot != none; }
};

struct RankedRow {
    Rank rank;
    Row row;
};

// In `SparseRanks::by_row`, it stands for the column's `zero_rank`.
inline constexpr Rank stored_zero = ~Rank{0};

struct StoredValue {
    double value;
    Row row;
    std::int32_t place;  // among the row's entries
};

// The ranks of a sparse matrix's stored values, or if those are spared the values themselves.
struct SparseRanks {
    std::vector<Index> starts;    // of each column's part of the next two
    Buffer<RankedRow> by_column;  // each column in order of rank
    Buffer<StoredValue> unranked;
    Buffer<Rank> by_row;    // in the matrix's own order
    Buffer<double> values;  // of the ranks: a column has room for its stored values, and zero

    Range stored(Index column) const { return {starts[column], starts[column + 1]}; }
};

// It refers to `x`, which must outlive it.
struct Ranks {
    Matrix x;
    std::vector<Column> columns;  // empty if nothing is ranked

    Buffer<std::uint8_t> packed;
    Index packed_columns = 0;
    Index packed_slots = 0;
    Buffer<Rank> unpacked;  // a column at a time
    SparseRanks sparse;

    Buffer<Entry> lists;  // of `x.rows()` entries each
    Index list_count = 0;

    bool are_spared() const { return columns.empty(); }
    bool is_categorical(Index column) const { return !are_spared() && columns[column].categorical; }

    // The value of each of a column's ranks, or null if they are not listed.
    const double* values_of(Index column) const {
        if (x.is_sparse()) return &sparse.values[sparse.starts[column] + column];
        return columns[column].values.empty() ? nullptr : columns[column].values.data();
    }
    // Writes the ranks of some rows, which rise, in one column.
    void gather(Index column, Span<const Row> rows, Rank* out) const;
    // Writes their values, `step` apart. The rows may come in any order.
    void read(Index column, Span<const Row> rows, double* out, Index step = 1) const;
    double value(Index row, Index column) const { return value_at(x, row, column); }
};

// Rejects infinite values. NaN stands for a missing one.
Ranks rank_columns(Context& context, const Matrix& x, const RankOptions& options);

}  // namespace brisk::tree
