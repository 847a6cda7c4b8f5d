// A list of layers under a loss, and backpropagation through it.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "core/context.hpp"
#include "nets/layer.hpp"
#include "nets/sparse_batch.hpp"

namespace brisk::nets {

// To assess is to find the loss, with no dropout and no gradient.
enum class Purpose { predict, assess, train };

// Room for one batch. Layer k reads signal k and writes signal k + 1.
template <class T>
struct Workspace {
    std::vector<Signal<T>> signals;
    SparseBatch sparse;
    Buffer<double> losses;  // of each sample
    Purpose purpose;
    Index group_rows;
    std::uint64_t seed = 0;  // for the next step

    // If it has rows, the outputs for the sample at each position are written to it.
    Dense<T> outputs{};
};

// The share of the elements that are stored.
inline double density(const Matrix& x) {
    return static_cast<double>(x.stored()) / static_cast<double>(x.rows()) / static_cast<double>(x.cols());
}

// How a step is shared among threads, which changes no result.
struct Plan {
    // The numbers of each thread's tiles, which are nearly equal work. A thread that takes the same
    // ones at every step finds their moments in its own cache.
    std::vector<std::vector<Index>> tiles;

    Index threads() const { return static_cast<Index>(tiles.size()); }
};

template <class T>
class Network {
  public:
    // Every parameter starts at zero.
    Network(const std::vector<LayerSpec>& specs, Loss loss);

    Loss loss() const { return loss_; }
    Index inputs() const { return specs_.front().inputs; }
    Index outputs() const { return specs_.back().outputs; }
    Index layer_count() const { return static_cast<Index>(layers_.size()); }
    const std::vector<Tile>& tiles() const { return tiles_; }

    // The layers' parameters in order, without padding, make one flat vector.
    Index parameter_count() const { return offsets_.back(); }
    void set_parameters(Span<const double> flat);

    template <class U>
    Dense<U> layer_in(Span<U> flat, Index layer) const {
        const PaddedMatrix<T>& parameters = layers_[layer]->parameters;
        return row_major(flat.data() + offsets_[layer], parameters.rows(), parameters.cols());
    }

    // A layer's parameters, or one of their moments, which are made as zeros on first use.
    Dense<T> slot(Slot which, Index layer);
    void forget(Slot moment);

    // Must follow any change to parameters, before the next `propagate`: the first for a
    // change to all of them, and the second, which any thread may call, for later ones to a tile.
    void prepare_to_train();
    void tile_changed(const Tile& tile) { layers_[tile.layer]->tile_changed(tile); }

    // About how long `forward` takes on one row of `x`.
    double nanoseconds_a_sample(const Matrix& x) const;

    // Cuts a step on `batch` rows of `x` for as many of `threads` as it can keep busy.
    Plan plan(const Matrix& x, Index batch, int threads) const;

    bool takes_images() const;

    // `threads` is the most that any plan will share the batch among.
    Workspace<T> make_workspace(const Matrix& x, Index batch, Purpose purpose, Index threads = 1) const;

    // Takes some rows from the first signal to the last. Returns false if it met NaN or infinity.
    bool forward(Context& context, Workspace<T>& work, const Pass& pass) const;

    // Takes the samples at `positions` of samples.rows forward and, if training, backward. Returns
    // their summed loss, which is NaN if it met NaN or infinity.
    double propagate(Context& context, const Samples& samples, Range positions, const Plan& plan,
                     Workspace<T>& work) const;

    // After `propagate` on `batch` samples, calls use(t, gradient) for each tile t, with the
    // derivatives of their summed loss by it.
    void for_each_gradient(Context& context, const Workspace<T>& work, Index batch, const Plan& plan,
                           const std::function<void(Index, Dense<const T>)>& use) const;

  private:
    bool has_bands(const Matrix& x, Index batch) const;
    Plan share_tiles(const Matrix& x, Index batch, Index tasks) const;
    void backward(Context& context, Workspace<T>& work, const Pass& pass) const;
    void propagate_group(Context& context, const Samples& samples, Range positions, Workspace<T>& work,
                         const Pass& pass) const;

    std::vector<LayerSpec> specs_;
    Loss loss_;
    std::vector<std::unique_ptr<Layer<T>>> layers_;
    std::vector<std::array<PaddedMatrix<T>, 2>> moments_;
    std::vector<Tile> tiles_;
    std::vector<Index> offsets_{0};
    Index first_learner_ = 0;  // the first layer with parameters, where backpropagation ends
    bool trains_ = false;
};

}  // namespace brisk::nets
