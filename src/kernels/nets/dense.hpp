// The fully connected layer. With inputs A, and derivatives D by the activation's arguments:
//
//     forward:  f(A W + b)        backward:  D transpose(W)        gradient:  transpose(A) D
#pragma once

#include "core/claim.hpp"
#include "linalg/product.hpp"
#include "linalg/sparse_product.hpp"
#include "nets/activation.hpp"
#include "nets/bands.hpp"
#include "nets/layer.hpp"

namespace brisk::nets {

template <class T>
class DenseLayer final : public Layer<T> {
  public:
    explicit DenseLayer(const LayerSpec& spec) : spec_(spec) {
        this->parameters = PaddedMatrix<T>::staggered(spec.inputs + 1, spec.outputs);
    }

    double work() const override { return static_cast<double>(spec_.inputs * padded<T>(spec_.outputs)); }

    bool forward(Signal<T>& in, Signal<T>& out, const Pass& pass) const override {
        const Dense<T> results = out.values_in(pass);
        if (in.sparse.is_sparse()) {
            multiply_sparse(in.sparse.row_slice(pass.rows), this->weights(), results);
        } else if (!in.bands.empty()) {
            add_bands(in.bands, pass.rows, results);
        } else {
            multiply(in.values_in(pass), in_place(this->weights()), results);
        }
        return activate(spec_.activation, this->biases(), results);
    }

    void backward(Signal<T>& in, Signal<T>& out, const Pass& pass) const override {
        const Dense<T> deltas = out.deltas_in(pass);
        chain_through(spec_.activation, out.values_in(pass), deltas);
        if (in.has_deltas()) multiply(deltas, this->transposed_weights(), in.deltas_in(pass));
    }

    void gradient(const Signal<T>& in, const Signal<T>& out, Extent batch, const Tile& tile,
                  Dense<T> result) const override {
        const Dense<const T> deltas = out.deltas.view().row_slice({0, batch.rows}).col_slice(tile.cols);
        if (tile.is_bias) return sum_rows(deltas, result.row(0));
        const bool is_sparse = in.sparse.is_sparse();
        const Dense<const T> inputs =
            is_sparse ? Dense<const T>() : columns_of(in, tile.rows).row_slice({0, batch.rows});
        const Index left = deltas.cols % lanes<T>,
                    even = is_sparse || left > most_odd_cols ? deltas.cols : deltas.cols - left;
        for (Index i = 0; i < result.rows; i += tile_rows) {
            const Range rows{i, std::min(i + tile_rows, result.rows)},
                of_layer{tile.rows.begin + i, tile.rows.begin + rows.end};
            claim(this->weights().row_slice(of_layer).col_slice(tile.cols));  // for the update, from the other threads
            if (is_sparse) {
                multiply_sparse(in.sparse_transposed.row_slice(of_layer), deltas, result.row_slice(rows));
            } else {
                multiply(inputs.col_slice(rows).transposed(), in_place(deltas.col_slice({0, even})),
                         result.row_slice(rows));
            }
        }
        const Range odd{even, deltas.cols};
        if (odd.size() > 0) find_odd_columns(inputs, deltas.col_slice(odd), result.col_slice(odd));
    }

  private:
    static constexpr Index most_odd_cols = lanes<T> / 2;

    // The last few columns of a gradient would leave most lanes empty, so they are found as rows.
    static void find_odd_columns(Dense<const T> inputs, Dense<const T> deltas, Dense<T> result) {
        alignas(cache_line) T turned[most_odd_cols * Tile::most_rows];
        const Dense<T> rows{turned, result.cols, result.rows, Tile::most_rows, 1};
        multiply(deltas.transposed(), in_place(inputs), rows);
        for (Index i = 0; i < result.rows; ++i) {
            store(result.row(i), Batch<T>(0));
            for (Index j = 0; j < result.cols; ++j) result.row(i)[j] = rows.row(j)[i];
        }
    }

    LayerSpec spec_;
};

}  // namespace brisk::nets
