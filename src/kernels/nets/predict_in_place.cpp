#include "nets/predict_in_place.hpp"

#include <algorithm>
#include <array>

#include "core/denormals.hpp"
#include "core/parallel.hpp"
#include "linalg/panels.hpp"
#include "nets/activation.hpp"
#include "nets/columns.hpp"
#include "nets/loss.hpp"
#include "nets/multiply_in_place.hpp"

namespace brisk::nets {
namespace {

// A slab of rows reads all the weights. This many repay that, and their signals stay in cache.
constexpr Index most_slab_rows = 40 * tile_rows;

// With fewer rows than this for each thread, it is better that each reads a part of the weights.
constexpr Index least_slab_rows = 16 * tile_rows;

// Unless the weights are so few that every thread can keep them all in its cache.
constexpr Index most_cached_bytes = 512 << 10;

// Reading a vector of weights from memory, each multiply-add with it, and what a row costs besides.
constexpr double nanoseconds_a_read = 1, nanoseconds_a_product = 0.2, nanoseconds_of_overhead = 20;

template <class T>
class Forward {
  public:
    Forward(Context& context, const std::vector<Matrix>& arrays, const std::vector<Activation>& activations)
        : context_(context), arrays_(arrays), activations_(activations), strips_(context) {}

    // Returns the last layer's values, or no rows if it met NaN or infinity.
    Dense<T> run(Matrix x) {
        Dense<T> values;
        for (std::size_t k = 0; k < activations_.size(); ++k, x = values) {
            values = signals_[k % 2].shaped(x.rows(), arrays_[2 * k].cols());
            if (!apply_layer(k, x, values)) return {};
        }
        return values;
    }

  private:
    // What a thread needs for its strip of a layer's columns.
    struct Strip {
        SpareBlocks<T> spare;
        Room<T> biases, sums;
    };

    bool apply_layer(std::size_t k, const Matrix& x, Dense<T> values) {
        const Matrix &weights = arrays_[2 * k], &biases = arrays_[2 * k + 1];
        const double nanoseconds = nanoseconds_a_read * static_cast<double>(weights.rows()) +
                                   nanoseconds_a_product * static_cast<double>(x.stored());
        const Index threads = x.is_sparse() ? 1 : context_.threads();
        const Chunks chunks(values.cols, grain_for(nanoseconds / lanes<T>), threads, lanes<T>);
        return 0 == parallel_sum(context_, chunks, [&](Range cols, int worker) {
                   // Sums that are rewritten this often must lie apart, or each core prefetches another's.
                   Strip& own = strips_[worker];
                   const Dense<T> sums = chunks.size() == 1 ? values : own.sums.shaped(values.rows, cols.size());
                   multiply_in_place(context_, x, weights, cols, sums, own.spare);
                   const Dense<T> shifts = own.biases.shaped(1, cols.size());
                   copy_rows(columns_of(biases, cols), Range{0, 1}, shifts);
                   const FlushDenormals flush;
                   const bool finite = activate(activations_[k], shifts.data, sums);
                   if (chunks.size() > 1) copy_rows(sums, Range{0, sums.rows}, values.col_slice(cols));
                   return Index{!finite};
               });
    }

    Context& context_;
    const std::vector<Matrix>& arrays_;
    const std::vector<Activation>& activations_;
    std::array<Room<T>, 2> signals_;  // the layers write to each in turn
    PerWorker<Strip> strips_;
};

// The rows for each task. If there is only one, its threads share the columns of each layer instead.
template <class T>
Chunks share_rows(const std::vector<Matrix>& arrays, const Matrix& x, Index threads) {
    Index vectors = 0;
    double products = 0;
    for (std::size_t k = 0; k < arrays.size(); k += 2) {
        const Index width = ceil_div(arrays[k].cols(), lanes<T>), depth = arrays[k].rows();
        vectors += depth * width;
        products += static_cast<double>((k == 0 ? x.stored() / x.rows() : depth) * width);
    }
    const bool weights_are_costly = !x.is_sparse() && vectors * lanes<T> * Index{sizeof(T)} > most_cached_bytes;
    if (weights_are_costly && x.rows() < threads * least_slab_rows && arrays[0].cols() >= threads * panel_width<T>)
        return {x.rows(), x.rows()};
    const Index slabs = std::min(round_up(ceil_div(x.rows(), most_slab_rows), threads), Chunks::default_most);
    return {x.rows(), grain_for(nanoseconds_of_overhead + nanoseconds_a_product * products), slabs, tile_rows};
}

}  // namespace

template <class T>
bool predict_in_place(Context& context, const std::vector<Matrix>& arrays, const std::vector<Activation>& activations,
                      Loss loss, const Matrix& x, Dense<T> out) {
    PerWorker<Forward<T>> forward(context, [&] { return Forward<T>(context, arrays, activations); });
    return 0 == parallel_sum(context, share_rows<T>(arrays, x, context.threads()), [&](Range share, int worker) {
               const Chunks slabs(share.size(), 1, ceil_div(share.size(), most_slab_rows), tile_rows);
               for (Index s = 0; s < slabs.size(); ++s) {
                   const Range rows{share.begin + slabs[s].begin, share.begin + slabs[s].end};
                   const Dense<T> scores = forward[worker].run(x.row_slice(rows));
                   if (scores.rows == 0) return 1;
                   write_outputs(loss, scores, out.row_slice(rows));
               }
               return 0;
           });
}

template bool predict_in_place(Context&, const std::vector<Matrix>&, const std::vector<Activation>&, Loss,
                               const Matrix&, Dense<float>);
template bool predict_in_place(Context&, const std::vector<Matrix>&, const std::vector<Activation>&, Loss,
                               const Matrix&, Dense<double>);

}  // namespace brisk::nets
