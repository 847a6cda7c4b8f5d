// A bit for each column stays in cache where a number for each would not. A column's place is then
// the count of the bits before its own.
#include "sgd/narrowing.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "core/errors.hpp"
#include "core/simd.hpp"

namespace brisk::sgd {
namespace {

constexpr std::size_t word_bits = 64;

std::uint64_t bit_of(std::size_t column) { return std::uint64_t{1} << column % word_bits; }

template <class I>
Narrowing narrow_columns(Span<const I> columns, Span<const Index> kept, Index count) {
    Buffer<std::uint64_t> words(ceil_div(count, Index{word_bits}), 0);
    for (const std::size_t column : columns) words[column / word_bits] |= bit_of(column);
    for (const Index column : kept) {
        require(0 <= column && column < count, "The model's arrays do not fit the ", count, " columns of X.");
        words[column / word_bits] |= bit_of(column);
    }

    Buffer<std::int32_t> before(words.size());
    std::int32_t total = 0;
    for (Index w = 0; w < words.size(); ++w) {
        before[w] = total;
        total += count_bits(words[w]);
    }

    Narrowing narrowing{Buffer<Index>(total), Buffer<std::int32_t>(columns.size())};
    const auto enter = [&](std::size_t column) {
        const std::size_t w = column / word_bits;
        const std::int32_t place = before[w] + count_bits(words[w] & (bit_of(column) - 1));
        narrowing.used[place] = static_cast<Index>(column);
        return place;
    };
    std::transform(columns.begin(), columns.end(), narrowing.columns.begin(), enter);
    std::for_each(kept.begin(), kept.end(), enter);
    return narrowing;
}

}  // namespace

Narrowing narrow(const Matrix& x, Span<const Index> kept) {
    require(x.is_sparse(), "Only a sparse matrix has columns with no entry.");
    require(x.cols() <= std::numeric_limits<std::int32_t>::max(), "X may have at most 2**31 - 1 columns.");
    return x.visit_sparse([kept](auto form) {
        using Column = std::remove_cv_t<std::remove_pointer_t<decltype(form.columns)>>;
        return narrow_columns<Column>({form.columns + form.starts[0], form.nonzeros()}, kept, form.cols);
    });
}

}  // namespace brisk::sgd
