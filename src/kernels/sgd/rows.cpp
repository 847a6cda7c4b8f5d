#include "sgd/rows.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "core/errors.hpp"
#include "linalg/prefetch_row.hpp"
#include "linalg/row_major_copy.hpp"

namespace brisk::sgd {
namespace {

// Further into a row, the processor's own prefetching has taken over.
constexpr Index most_bytes_prefetched = 16 * cache_line;

// A matrix with fewer entries stays in the last-level cache, and longer bursts of requests only hold up the step.
constexpr Index most_entries_cached = 1 << 20;
constexpr Index most_cached_bytes_prefetched = 4 * cache_line;

// `source` itself if it has the right type, and otherwise a copy in `scratch`.
template <class T, class Source>
const T* as_type(const Source* source, Index count, Buffer<T>& scratch) {
    if constexpr (std::is_same_v<T, Source>) {
        return source;
    } else {
        for (Index k = 0; k < count; ++k) scratch[k] = static_cast<T>(source[k]);
        return scratch.data();
    }
}

}  // namespace

RowReader::RowReader(const Matrix& x, Scaling scaling)
    : x_(x), held_{x, {}}, scaling_(scaling),
      bytes_prefetched_(x.stored() < most_entries_cached ? most_cached_bytes_prefetched : most_bytes_prefetched) {
    require(x.cols() <= std::numeric_limits<std::int32_t>::max(), "X may have at most 2**31 - 1 columns.");
    require(scaling.centre.size() == scaling.unit.size() && (scaling.unit.empty() || scaling.unit.size() == x.cols()),
            "The model's scaling does not fit the ", x.cols(), " columns of X.");
    values_.make_room(x.cols());
    if (!x.is_sparse()) return;
    columns_.make_room(x.cols());
    places_.make_room(scaling.centre.size());
    for (std::int32_t j = 0; j < scaling.centre.size(); ++j) {
        places_[j] = static_cast<std::int32_t>(centred_.size());
        if (scaling.centre[j] != 0) centred_.push_back(j);
    }
}

void RowReader::hold(Context& context, Span<const std::int32_t> rows) {
    held_places_.make_room(x_.rows());
    held_places_.fill(0);
    for (const std::int32_t i : rows) held_places_[i] = 1;
    Buffer<std::int32_t> rising(rows.size() + 1);
    std::int32_t count = 0;
    for (std::int32_t i = 0; i < x_.rows(); ++i) {
        rising[count] = i;
        const std::int32_t is_held = std::exchange(held_places_[i], count);
        count += is_held;
    }
    gather_rows(context, x_, {rising.data(), count}, held_);
}

void RowReader::prefetch(Index i) const { prefetch_row(held_.view, place_of(i), bytes_prefetched_); }

DenseRow RowReader::dense_row(Index i) {
    const Index size = x_.cols(), place = place_of(i);
    const double* values = held_.view.visit_dense([&](auto form) -> const double* {
        if (form.col_stride == 1) return as_type(form.row(place), size, values_);
        for (Index j = 0; j < size; ++j) values_[j] = form(place, j);
        return values_.data();
    });
    if (scaling_.unit.empty()) return {values, size};
    for (Index j = 0; j < size; ++j) values_[j] = (values[j] - scaling_.centre[j]) * scaling_.unit[j];
    return {values_.data(), size};
}

// The centred columns come first, whether the row stores them or not.
template <class Form>
SparseRow RowReader::scaled_sparse_row(const Form& x, Range entries) {
    Index size = 0;
    for (const std::int32_t j : centred_) {
        columns_[size] = j;
        values_[size++] = -scaling_.centre[j] * scaling_.unit[j];
    }
    for (Index k = entries.begin; k < entries.end; ++k) {
        const auto j = static_cast<std::int32_t>(x.columns[k]);
        const Index place = scaling_.centre[j] != 0 ? places_[j] : size++;
        columns_[place] = j;
        values_[place] = (x.values[k] - scaling_.centre[j]) * scaling_.unit[j];
    }
    return {values_.data(), columns_.data(), size};
}

SparseRow RowReader::sparse_row(Index i) {
    return x_.visit_sparse([&](auto form) {
        const Range entries = form.entries(i);
        if (!scaling_.unit.empty()) return scaled_sparse_row(form, entries);
        return SparseRow{as_type(form.values + entries.begin, entries.size(), values_),
                         as_type(form.columns + entries.begin, entries.size(), columns_), entries.size()};
    });
}

}  // namespace brisk::sgd
