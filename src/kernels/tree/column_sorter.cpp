#include "tree/column_sorter.hpp"

#include "core/radix_sort.hpp"

namespace brisk::tree {
namespace {

// A key's place is the number of lower keys, and of equal ones before it.
void sort_by_comparing(Span<std::uint32_t> keys) {
    const Index count = keys.size();
    if (count < 1) return;
    Rank signed_keys[most_keys_to_compare], lower[most_keys_to_compare], equal[most_keys_to_compare];
    for (Index i = 0; i < count; i += lanes<Rank>) {
        store(signed_keys + i, Batch<Rank>(0));
        store(equal + i, Batch<Rank>(0));
    }
    for (Index i = 0; i < count; ++i) signed_keys[i] = keys[i] ^ 0x80000000;
    count_lower_keys(signed_keys, count, lower);
    for (Index i = 0; i < count; ++i) {
        const Rank before = equal[lower[i]]++;
        keys[lower[i] + before] = make_entry(i, before == 0);
    }
}

}  // namespace

void ColumnSorter::sort(const double* values, Span<Entry> list) {
    Index inexact = 0;
    for (Index i = 0; i < list.size(); ++i) {
        list[i] = sort_key(values[i]);
        inexact += loses_digits(values[i]);
    }
    sort(list, inexact == 0, [=](Index i) { return values[i]; });
}

Column ColumnSorter::rank_stored(Span<const StoredValue> stored, RankedRow* sorted, double* values) {
    list_.make_room(stored.size());
    const Span<Entry> list(list_.data(), stored.size());
    Index inexact = 0;
    for (Index i = 0; i < stored.size(); ++i) {
        list[i] = sort_key(stored[i].value);
        inexact += loses_digits(stored[i].value);
    }
    if (!list.empty()) sort(list, inexact == 0, [=](Index i) { return stored[i].value; });

    Column column;
    Index rank = -1;
    for (Index i = 0; i < list.size(); ++i) {
        const StoredValue& item = stored[origin(i)];
        const bool is_positive = item.value > 0;
        rank += starts_rank(list[i]);
        if (!is_positive) column.zero_rank = static_cast<Rank>(rank + 1);
        values[rank + is_positive] = item.value;
        sorted[i] = {static_cast<Rank>(rank + is_positive), item.row};
    }
    values[column.zero_rank] = 0;
    column.levels = rank + 2;
    column.has_missing = std::isnan(values[0]);
    return column;
}

void ColumnSorter::sort_keys(Span<std::uint32_t> keys) {
    const Index count = keys.size();
    if (count <= most_keys_to_compare) return sort_by_comparing(keys);
    items_.make_room(2 * count);
    for (Index i = 0; i < count; ++i) items_[i] = std::uint64_t{keys[i]} << 32 | static_cast<std::uint64_t>(i);
    const auto key_of = [](std::uint64_t item) { return item >> 32; };
    const std::uint64_t* sorted =
        radix_sort<std::uint64_t>({items_.data(), count}, items_.data() + count, 32, key_of).data();
    for (Index i = 0; i < count; ++i) {
        keys[i] = make_entry(static_cast<std::uint32_t>(sorted[i]), i == 0 || key_of(sorted[i] ^ sorted[i - 1]));
    }
}

}  // namespace brisk::tree
