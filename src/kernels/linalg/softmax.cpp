// Blocks of rows are transposed, so that every lane is busy however few the classes are.
#include "linalg/softmax.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "linalg/padded_matrix.hpp"

namespace brisk {
namespace {

using Values = Batch<double>;

// Enough to repay the calls that transpose them.
constexpr Index block_rows = 72;

// `z` has a row for each class, and a vector of samples in its first columns.
void to_log_sigmoids(Dense<double> z) {
    for (Index k = 0; k < z.rows; ++k) {
        const Values score = load(z.row(k));
        store(z.row(k), xsimd::min(score, Values(0)) - xsimd::log1p(xsimd::exp(-xsimd::abs(score))));
    }
}

void normalise(Dense<double> z, bool logarithms) {
    Values top = load(z.row(0));
    for (Index k = 1; k < z.rows; ++k) top = xsimd::max(top, load(z.row(k)));
    // The total is 1 + rest. Kept apart from the 1, a tiny rest still shows in the logarithm.
    Values rest(0), ties(-1);
    for (Index k = 0; k < z.rows; ++k) {
        const Values score = load(z.row(k));
        const Mask<double> is_top = score == top;
        const Values below = xsimd::select(is_top, Values(0), score - top), power = xsimd::exp(below);
        rest += xsimd::select(is_top, Values(0), power);
        ties += xsimd::select(is_top, Values(1), Values(0));
        store(z.row(k), logarithms ? below : power);
    }
    rest += ties;
    const Values common = logarithms ? xsimd::log1p(rest) : 1.0 / (1.0 + rest);
    for (Index k = 0; k < z.rows; ++k) store(z.row(k), logarithms ? load(z.row(k)) - common : load(z.row(k)) * common);
}

}  // namespace

template <class T>
void softmax(Context& context, const Matrix& scores, SoftmaxOptions options, Dense<T> out) {
    require(!scores.is_sparse() && out.rows == scores.rows() && out.cols == std::max<Index>(scores.cols(), 2),
            "The scores do not fit the classes.");
    const Index first = out.cols - scores.cols();  // the first of two classes scores 0
    const Chunks chunks(out.rows, grain_for(2 * static_cast<double>(out.cols)), Chunks::default_most, block_rows);
    PerWorker<PaddedMatrix<double>> scratch(context, [&] { return PaddedMatrix<double>(out.cols, block_rows); });
    parallel_for(context, chunks, [&](Range chunk, int worker) {
        for (Index i = chunk.begin; i < chunk.end; i += block_rows) {
            const Range rows{i, std::min(i + block_rows, chunk.end)}, classes{0, out.cols};
            const Dense<double> z = scratch[worker].view().col_slice({0, rows.size()});
            std::fill_n(z.data, first * block_rows, 0.0);
            scores.row_slice(rows).visit_dense(
                [&](auto form) { copy_rows(form.transposed(), Range{0, form.cols}, z.row_slice({first, out.cols})); });
            for (Index j = 0; j < z.cols; j += lanes<double>) {
                if (options.against_rest && first == 0) to_log_sigmoids(z.col_slice({j, z.cols}));
                normalise(z.col_slice({j, z.cols}), options.logarithms);
            }
            copy_rows(z, classes, out.row_slice(rows).transposed());
        }
    });
}

template void softmax(Context&, const Matrix&, SoftmaxOptions, Dense<float>);
template void softmax(Context&, const Matrix&, SoftmaxOptions, Dense<double>);

}  // namespace brisk
