#include "nets/bands.hpp"

#include <algorithm>

#include "core/denormals.hpp"
#include "core/parallel.hpp"
#include "linalg/product.hpp"
#include "nets/columns.hpp"

namespace brisk::nets {
namespace {

// Each band's sums are stored and added up once more, which this many inputs repay.
constexpr Index least_band_inputs = 4 * Tile::most_rows;
constexpr Index most_bands = 16;

// Enough rows to repay reading the weights, and few enough that their inputs stay in cache.
constexpr Index most_rows_at_once = 40 * tile_rows;

// A band ends at the nearest edge of a tile, so that one thread can update all of it.
Range band_of(Index band, Index bands, Index inputs) {
    const auto edge = [&](Index k) {
        return k == bands ? inputs : (inputs * k / bands + Tile::most_rows / 2) / Tile::most_rows * Tile::most_rows;
    };
    return {edge(band), edge(band + 1)};
}

void prefetch_rows(const Matrix& x, Span<const std::int32_t> rows) {
    x.visit_dense([&](auto form) {
        if (form.col_stride != 1) return;
        for (const Index row : rows) {
            for (Index j = 0; j < form.cols; j += cache_line / sizeof(*form.data)) prefetch(form.row(row) + j);
        }
    });
}

// Shuffled rows come from main memory, so each few are fetched while the last few meet the first panel.
template <class T>
void multiply_band(const Matrix& x, Span<const std::int32_t> rows, PanelView<T> weights, Dense<T> inputs,
                   Dense<T> sums) {
    const Range first{0, std::min(panel_width<T>, weights.cols)}, rest{first.end, weights.cols};
    for (Index i = 0; i < rows.size(); i += tile_rows) {
        const Range few{i, std::min(i + tile_rows, rows.size())};
        copy_rows(x, rows.slice(few), inputs.row_slice(few));
        prefetch_rows(x, rows.slice({few.end, std::min(few.end + tile_rows, rows.size())}));
        multiply(inputs.row_slice(few), weights.col_slice(first), sums.row_slice(few).col_slice(first));
    }
    if (rest.size() > 0) multiply(inputs, weights.col_slice(rest), sums.col_slice(rest));
}

}  // namespace

Index count_bands(Index inputs, Index batch) {
    // A band with fewer inputs than the batch has rows would have more sums than weights. The usual
    // numbers of threads share a power of two evenly.
    const Index most = std::min(inputs / std::max(least_band_inputs, batch), most_bands);
    return most < 2 ? 0 : Index{1} << (bit_width(most) - 1);
}

template <class T>
std::vector<InputBand<T>> make_bands(Index inputs, Index outputs, Index batch) {
    std::vector<InputBand<T>> bands;
    for (Index k = 0, count = count_bands(inputs, batch); k < count; ++k) {
        const Range columns = band_of(k, count, inputs);
        bands.push_back(
            {columns, PaddedMatrix<T>::staggered(batch, columns.size()), PaddedMatrix<T>::staggered(batch, outputs)});
    }
    return bands;
}

template <class T>
void multiply_bands(Context& context, const Matrix& x, Span<const std::int32_t> rows, Dense<const T> weights,
                    Index threads, std::vector<InputBand<T>>& bands) {
    // Item i is row i % batch of band i / batch, so threads that outnumber the bands share their rows.
    const Index batch = rows.size();
    parallel_for(context, Chunks(static_cast<Index>(bands.size()) * batch, 1, threads), [&](Range items, int) {
        for (Index i = items.begin; i < items.end;) {
            context.check_interrupt();
            const FlushDenormals flush;
            InputBand<T>& band = bands[i / batch];
            const Index row = i % batch;
            const Range block{row, row + std::min({batch - row, items.end - i, most_rows_at_once})};
            multiply_band(columns_of(x, band.columns), rows.slice(block), in_place(weights.row_slice(band.columns)),
                          band.values.view().row_slice(block), band.sums.view().row_slice(block));
            i += block.size();
        }
    });
}

template <class T>
void add_bands(const std::vector<InputBand<T>>& bands, Range rows, Dense<T> total) {
    for (Index i = 0; i < rows.size(); ++i) {
        for (Index j = 0; j < total.cols; j += lanes<T>) {
            Batch<T> sum(0);
            for (const InputBand<T>& band : bands) sum += load(band.sums.row(rows.begin + i) + j);
            store(total.row(i) + j, sum);
        }
    }
}

template std::vector<InputBand<float>> make_bands(Index, Index, Index);
template std::vector<InputBand<double>> make_bands(Index, Index, Index);
template void multiply_bands(Context&, const Matrix&, Span<const std::int32_t>, Dense<const float>, Index,
                             std::vector<InputBand<float>>&);
template void multiply_bands(Context&, const Matrix&, Span<const std::int32_t>, Dense<const double>, Index,
                             std::vector<InputBand<double>>&);
template void add_bands(const std::vector<InputBand<float>>&, Range, Dense<float>);
template void add_bands(const std::vector<InputBand<double>>&, Range, Dense<double>);

}  // namespace brisk::nets
