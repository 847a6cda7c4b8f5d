#include "tree/column_sorter.hpp"

#include "core/radix_sort.hpp"

namespace brisk::tree {
namespace {

// Comparing every key with every other beats the radix sort's four passes, up to this many vectors of keys.
constexpr Index most_keys_to_compare = 16 * lanes<Rank>;

// A key's place is the number of lower keys, and of equal ones before it.
void sort_by_comparing(Span<std::uint32_t> keys) {
    const Index count = keys.size();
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
