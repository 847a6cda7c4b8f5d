// Sorting some values into a list.
#pragma once

#include <cstdint>
#include <vector>

#include "core/simd.hpp"
#include "tree/ranks.hpp"

namespace brisk::tree {

// Comparing every key with every other beats the radix sort's four passes, up to this many vectors of keys.
inline constexpr Index most_keys_to_compare = 16 * lanes<Rank>;

// Writes how many of the keys are below each, and says whether any count is not 0. The keys are compared
// as signed numbers, which is quicker on x86. Both arrays have room for whole vectors.
inline bool count_lower_keys(const Rank* keys, Index size, Rank* counts) {
    using Ints = Batch<std::int32_t>;
    const auto* values = reinterpret_cast<const std::int32_t*>(keys);
    Mask<std::int32_t> varies(false);
    for (Index i = 0; i < size; i += lanes<Rank>) {
        const Ints own = load(values + i);
        Ints even(0), odd(0);
        Index k = 0;
        for (; k + 1 < size; k += 2) {
            even = xsimd::incr_if(even, Ints(values[k]) < own);
            odd = xsimd::incr_if(odd, Ints(values[k + 1]) < own);
        }
        if (k < size) even = xsimd::incr_if(even, Ints(values[k]) < own);
        store(reinterpret_cast<std::int32_t*>(counts + i), even + odd);
        varies = varies | ((own != values[0]) & (lane_numbers<std::int32_t>() < static_cast<std::int32_t>(size - i)));
    }
    return xsimd::any(varies);
}

// A value rounded to float32, as bits that order as the values do. NaN comes first.
inline std::uint32_t sort_key(double value) {
    const float rounded = static_cast<float>(value) + 0.0f;  // -0 becomes 0
    std::uint32_t bits;
    std::memcpy(&bits, &rounded, sizeof bits);
    const std::uint32_t flip = bits >> 31 ? 0xffffffff : 0x80000000;
    return std::isnan(value) ? 0 : bits ^ flip;
}

inline bool loses_digits(double value) { return std::abs(static_cast<float>(value) - value) > 0; }

// Sorts by `sort_key`, which takes half the passes that the full values would, and then settles
// the few ties that rounding made.
class ColumnSorter {
  public:
    // Makes the list of some values.
    void sort(const double* values, Span<Entry> list);

    // Ranks some of a sparse column's values, none of which is zero, together with zero. Writes their rows
    // in order of rank and the value of each rank, and returns the column that they make.
    Column rank_stored(Span<const StoredValue> stored, RankedRow* sorted, double* values);
    // Where in `stored` each of those rows was.
    Index origin(Index i) const { return position_of(list_[i]); }

    // Turns the sort key of each position into the sorted list. Unless `keys_are_exact`, it calls
    // value_of(position) for those whose keys are equal.
    template <class ValueOf>
    void sort(Span<std::uint32_t> keys, bool keys_are_exact, ValueOf value_of) {
        const Index count = keys.size();
        sort_keys(keys);
        if (keys_are_exact) return;
        Entry* list = keys.data();
        for (Index i = 1; i < count; ++i) {
            if (starts_rank(list[i])) continue;
            const Index begin = i - 1;
            while (i < count && !starts_rank(list[i])) ++i;
            if (!std::isnan(value_of(position_of(list[begin])))) settle({list + begin, i - begin}, value_of);
        }
    }

  private:
    void sort_keys(Span<std::uint32_t> keys);

    template <class ValueOf>
    void settle(Span<Entry> tied, ValueOf value_of) {
        tied_.clear();
        for (const Entry entry : tied) tied_.emplace_back(value_of(position_of(entry)), position_of(entry));
        if (!std::is_sorted(tied_.begin(), tied_.end())) std::sort(tied_.begin(), tied_.end());
        for (Index i = 0; i < tied.size(); ++i) {
            tied[i] = make_entry(tied_[i].second, i == 0 || tied_[i].first != tied_[i - 1].first);
        }
    }

    Buffer<std::uint64_t> items_;
    Buffer<Entry> list_;
    std::vector<std::pair<double, Index>> tied_;
};

}  // namespace brisk::tree
