// For solvers that visit rows at random, which the hardware cannot foresee.
#pragma once

#include <algorithm>

#include "core/buffer.hpp"
#include "core/matrix.hpp"
#include "core/simd.hpp"

namespace brisk {

template <class T>
void prefetch_values(const T* values, Index count, Index most_bytes) {
    // Short rows take a fixed number of requests, since the end of a loop over them would be mispredicted.
    constexpr Index few_lines = 4;
    const auto* start = reinterpret_cast<const char*>(values);
    const Index bytes = std::min<Index>(count * sizeof(T), most_bytes);
    if (bytes <= few_lines * cache_line) {
        for (Index k = 0; k < few_lines; ++k) prefetch(start + bytes * k / few_lines);
    } else {
        for (Index byte = 0; byte < bytes; byte += cache_line) prefetch(start + byte);
    }
    prefetch(start + std::max<Index>(bytes - 1, 0));
}

// Asks for the start of row i. Past `most_bytes`, the hardware is left to follow it.
inline void prefetch_row(const Matrix& x, Index i, Index most_bytes) {
    if (!x.is_sparse()) {
        return x.visit_dense([=](const auto& form) {
            if (form.col_stride == 1) prefetch_values(form.row(i), form.cols, most_bytes);
        });
    }
    x.visit_sparse([=](const auto& form) {
        const Range entries = form.entries(i);
        prefetch_values(form.values + entries.begin, entries.size(), most_bytes);
        prefetch_values(form.columns + entries.begin, entries.size(), most_bytes);
    });
}

}  // namespace brisk
