// Sorting the entries of a row, most of which are short.
#pragma once

#include <algorithm>

#include "core/radix_sort.hpp"
#include "core/simd.hpp"
#include "text/growing.hpp"
#include "text/rows.hpp"

namespace brisk::text {

// Orders the entries of one row after another by column.
class RowSorter {
  public:
    explicit RowSorter(Index width) : column_bits_(std::max(bit_width(width - 1), 1)) {}

    void sort(Span<const Entry> row, Column* columns, double* counts) {
        if (row.size() <= longest_ranked) {
            sort_by_rank(row, columns, counts);
        } else {
            sort_by_digits(row, columns, counts);
        }
    }

  private:
    // Ranking compares all pairs, a vector at a time. It beats the radix sort on rows up to this long.
    static constexpr Index longest_ranked = 12 * lanes<Column>;

    // Columns are distinct, so an entry's place is the number of columns below its own.
    static void sort_by_rank(Span<const Entry> row, Column* columns, double* counts) {
        constexpr Index step = 2 * lanes<Column>;  // two vectors, so that each hides the other's latency
        Column keys[longest_ranked + step], ranks[longest_ranked];
        for (Index i = 0; i < row.size(); ++i) keys[i] = row[i].number;
        std::fill_n(keys + row.size(), step, 0);
        for (Index first = 0; first < row.size(); first += step) {
            const Batch<Column> low = load(keys + first), high = load(keys + first + lanes<Column>);
            Batch<Column> low_ranks(0), high_ranks(0);
            for (Index i = 0; i < row.size(); ++i) {
                const Batch<Column> key(keys[i]);
                low_ranks -= (key - low) >> 31;
                high_ranks -= (key - high) >> 31;
            }
            store(ranks + first, low_ranks);
            store(ranks + first + lanes<Column>, high_ranks);
        }
        for (Index i = 0; i < row.size(); ++i) {
            columns[ranks[i]] = row[i].number;
            counts[ranks[i]] = row[i].count;
        }
    }

    void sort_by_digits(Span<const Entry> row, Column* columns, double* counts) {
        Entry* const spare = spare_.room(2 * row.size());
        std::copy(row.begin(), row.end(), spare);
        row = radix_sort(Span(spare, row.size()), spare + row.size(), column_bits_,
                         [](Entry entry) { return static_cast<std::uint32_t>(entry.number); });
        for (Index i = 0; i < row.size(); ++i) {
            columns[i] = row[i].number;
            counts[i] = row[i].count;
        }
    }

    int column_bits_;
    Growing<Entry> spare_;
};

}  // namespace brisk::text
