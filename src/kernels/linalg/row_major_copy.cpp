#include "linalg/row_major_copy.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/simd.hpp"

namespace brisk {
namespace {

// So many rows read a run of each column that the hardware can follow, and write to few enough lines for the cache.
constexpr Index gathered_together = 256;

Chunks row_chunks(Index rows, Index cols, Index step) {
    return {rows, grain_for(0.5 * static_cast<double>(cols)), Chunks::default_most, step};
}

// Gives `copy` that shape, with values of the type that `x` has.
template <class T>
Dense<T> shape_like(Dense<const T> x, Index rows, OwnedMatrix& copy) {
    copy.memory.resize(1);
    copy.memory[0].make_room(rows * x.cols * Index{sizeof(T)});
    const Dense<T> out = row_major(reinterpret_cast<T*>(copy.memory[0].data()), rows, x.cols);
    copy.view = out;
    return out;
}

// A cache line's worth of columns at a time, so that each line of `out` is written whole.
template <class T>
void gather_block(Dense<const T> x, Span<const std::int32_t> rows, Dense<T> out) {
    constexpr Index line = cache_line / sizeof(T);
    for (Index first = 0; first < x.cols; first += line) {
        const Index end = std::min(first + line, x.cols);
        for (Index i = 0; i < rows.size(); ++i) {
            for (Index j = first; j < end; ++j) out.row(i)[j] = x(rows[i], j);
        }
    }
}

}  // namespace

Index scattered_bytes(const Matrix& x) {
    if (x.is_sparse()) return 0;
    return x.visit_dense([&](auto form) { return form.col_stride == 1 ? 0 : x.stored() * Index{sizeof(*form.data)}; });
}

OwnedMatrix row_major_if_small(Context& context, const Matrix& x) {
    OwnedMatrix copy{x, {}};
    if (const Index bytes = scattered_bytes(x); bytes == 0 || bytes > most_bytes_copied) return copy;
    x.visit_dense([&](auto form) {
        const auto out = shape_like(form, x.rows(), copy);
        parallel_for(context, row_chunks(x.rows(), x.cols(), lanes<float>),
                     [&](Range rows, int) { copy_rows(x, rows, out.row_slice(rows)); });
    });
    return copy;
}

void gather_rows(Context& context, const Matrix& x, Span<const std::int32_t> rows, OwnedMatrix& copy) {
    x.visit_dense([&](auto form) {
        const auto out = shape_like(form, rows.size(), copy);
        parallel_for(context, row_chunks(rows.size(), x.cols(), gathered_together), [&](Range chunk, int) {
            for (Index i = chunk.begin; i < chunk.end; i += gathered_together) {
                const Range block{i, std::min(i + gathered_together, chunk.end)};
                gather_block(form, rows.slice(block), out.row_slice(block));
            }
        });
    });
}

}  // namespace brisk
