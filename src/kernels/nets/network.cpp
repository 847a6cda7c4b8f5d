#include "nets/network.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/denormals.hpp"
#include "core/parallel.hpp"
#include "nets/bands.hpp"
#include "nets/loss.hpp"

namespace brisk::nets {
namespace {

// Enough rows to repay reading the weights, and few enough that their signals stay in cache.
constexpr Index most_rows_at_once = 24 * tile_rows;

// Images are large, so a few fill the cache. Each group has a gradient of every convolution to
// store and to add up, which limits how small and how many the groups may be.
constexpr Index least_images_a_group = 4;
constexpr Index most_groups_of_images = 64;

// Two vector multiply-adds a cycle, and what a sample costs besides.
constexpr double nanoseconds_a_vector = 0.15;
constexpr double nanoseconds_of_overhead = 20;

// Updating a parameter, with a square root and a division, costs this many multiply-adds.
constexpr double work_an_update = 24;

// Past the first layer, a weight is also transposed, and passed between threads once more.
constexpr double work_a_transposition = 80;

// Threads trade weights and signals through their caches twice a step. A share of a step that is
// shorter than this does not repay that.
constexpr double least_nanoseconds_a_thread = 20'000;

template <class T>
constexpr Index tile_width = Tile::most_row_bytes / sizeof(T);

template <class T>
void append_tiles(Index layer, const PaddedMatrix<T>& parameters, bool learns_biases, std::vector<Tile>& tiles) {
    const Index bias = parameters.rows() - 1;
    for (Index j = 0; j < parameters.cols(); j += tile_width<T>) {
        const Range cols{j, std::min(j + tile_width<T>, parameters.cols())};
        for (Index i = 0; i < bias; i += Tile::most_rows) {
            tiles.push_back({layer, {i, std::min(i + Tile::most_rows, bias)}, cols, false});
        }
        if (learns_biases) tiles.push_back({layer, {bias, bias + 1}, cols, true});
    }
}

// Gives each layer random numbers of its own.
Pass for_layer(Pass pass, Index layer) {
    pass.seed += layer;
    return pass;
}

}  // namespace

template <class T>
Network<T>::Network(const std::vector<LayerSpec>& specs, Loss loss)
    : specs_(specs), loss_(loss), moments_(specs.size()) {
    for (const LayerSpec& spec : specs) {
        const PaddedMatrix<T>& parameters = layers_.emplace_back(make_layer<T>(spec))->parameters;
        append_tiles(layer_count() - 1, parameters, spec.learns_biases, tiles_);
        offsets_.push_back(offsets_.back() + parameters.rows() * parameters.cols());
        if (parameter_count() == 0) ++first_learner_;
    }
}

template <class T>
bool Network<T>::takes_images() const {
    return std::any_of(specs_.begin(), specs_.end(), [](const LayerSpec& spec) { return spec.takes_images(); });
}

template <class T>
void Network<T>::set_parameters(Span<const double> flat) {
    for (Index k = 0; k < layer_count(); ++k) {
        const Dense<const double> source = layer_in(flat, k);
        copy_rows(source, Range{0, source.rows}, slot(Slot::parameters, k));
    }
}

template <class T>
Dense<T> Network<T>::slot(Slot which, Index layer) {
    PaddedMatrix<T>& parameters = layers_[layer]->parameters;
    if (which == Slot::parameters) return parameters.view();
    PaddedMatrix<T>& moment = moments_[layer][which == Slot::second_moment];
    if (moment.rows() == 0) moment = PaddedMatrix<T>(parameters.rows(), parameters.cols());
    return moment.view();
}

template <class T>
void Network<T>::forget(Slot moment) {
    for (auto& moments : moments_) moments[moment == Slot::second_moment] = {};
}

template <class T>
void Network<T>::prepare_to_train() {
    for (Index k = first_learner_ + 1; k < layer_count() && !trains_; ++k) layers_[k]->prepare_backward();
    trains_ = true;
    for (const Tile& tile : tiles_) tile_changed(tile);
}

template <class T>
double Network<T>::nanoseconds_a_sample(const Matrix& x) const {
    double work = density(x) * layers_[0]->work();
    for (Index k = 1; k < layer_count(); ++k) work += layers_[k]->work();
    return nanoseconds_of_overhead + nanoseconds_a_vector * work / lanes<T>;
}

template <class T>
Plan Network<T>::plan(const Matrix& x, Index batch, int threads) const {
    // The backward pass and the gradient together cost at least as much as the forward pass.
    const double products = 2 * nanoseconds_a_sample(x) * static_cast<double>(batch);
    const double updates = nanoseconds_a_vector * work_an_update * static_cast<double>(parameter_count() / lanes<T>);
    const auto busy = static_cast<Index>((products + updates) / least_nanoseconds_a_thread);
    return share_tiles(x, batch, std::clamp<Index>(busy, 1, threads));
}

template <class T>
bool Network<T>::has_bands(const Matrix& x, Index batch) const {
    return specs_.front().kind == LayerKind::dense && !x.is_sparse() && count_bands(inputs(), batch) > 0;
}

template <class T>
Plan Network<T>::share_tiles(const Matrix& x, Index batch, Index tasks) const {
    const auto cost = [&](const Tile& tile) {
        const double products = static_cast<double>(batch) * (tile.layer == 0 && !tile.is_bias ? density(x) : 1);
        const auto size = static_cast<double>(tile.rows.size() * padded<T>(tile.cols.size()));
        return size * (products + work_an_update + (tile.layer > 0 ? work_a_transposition : 0));
    };
    Plan plan{std::vector<std::vector<Index>>(tasks)};
    std::vector<double> loads(tasks);
    std::vector<Index> others;
    double total = 0;

    // A band's tiles go to the threads that multiply by it.
    const bool is_banded = has_bands(x, batch);
    for (Index t = 0; t < static_cast<Index>(tiles_.size()); ++t) {
        const Tile& tile = tiles_[t];
        total += cost(tile);
        if (is_banded && tile.layer == 0 && !tile.is_bias) {
            const Index owner = (tile.rows.begin + tile.rows.end) * tasks / (2 * inputs());
            plan.tiles[owner].push_back(t);
            loads[owner] += cost(tile);
        } else {
            others.push_back(t);
        }
    }

    // Runs of the others fill each thread in turn.
    const double share = total / static_cast<double>(tasks);
    Index task = 0;
    double room = share - loads[0];
    for (const Index t : others) {
        while (task + 1 < tasks && room < cost(tiles_[t]) / 2) room += share - loads[++task];
        plan.tiles[task].push_back(t);
        room -= cost(tiles_[t]);
    }
    return plan;
}

template <class T>
Workspace<T> Network<T>::make_workspace(const Matrix& x, Index batch, Purpose purpose, Index threads) const {
    const bool has_small_groups = takes_images() && purpose != Purpose::predict;
    const Index group_rows =
        has_small_groups ? std::max(least_images_a_group, ceil_div(batch, most_groups_of_images)) : most_rows_at_once;
    const Index groups = ceil_div(batch, group_rows);
    const auto is_dense = [&](Index k) { return k >= 0 && specs_[k].kind == LayerKind::dense; };

    Workspace<T> work{std::vector<Signal<T>>(layers_.size() + 1), {}, Buffer<double>(batch), purpose, group_rows};
    const bool is_banded = purpose == Purpose::train && has_bands(x, batch);
    if (is_banded) work.signals.front().bands = make_bands<T>(inputs(), specs_.front().outputs, batch);
    for (Index k = x.is_sparse() || is_banded; k <= layer_count(); ++k) {
        Signal<T>& signal = work.signals[k];
        const bool is_last = k == layer_count();
        signal.is_kept = !has_small_groups || is_last || is_dense(k) || is_dense(k - 1);
        const Index rows = signal.is_kept ? batch : std::min(threads, groups) * group_rows;
        const Index cols = is_last ? outputs() : specs_[k].inputs;
        const bool learns = purpose == Purpose::train && k > first_learner_;
        signal.values = PaddedMatrix<T>::staggered(rows, cols);
        if (learns || (is_last && purpose == Purpose::assess)) signal.deltas = PaddedMatrix<T>::staggered(rows, cols);
        if (learns && has_small_groups) signal.group_gradients.resize(groups);
    }
    return work;
}

template <class T>
bool Network<T>::forward(Context& context, Workspace<T>& work, const Pass& pass) const {
    for (Index k = 0; k < layer_count(); ++k) {
        context.check_interrupt();
        const FlushDenormals flush;
        if (!layers_[k]->forward(work.signals[k], work.signals[k + 1], for_layer(pass, k))) return false;
    }
    return true;
}

template <class T>
void Network<T>::backward(Context& context, Workspace<T>& work, const Pass& pass) const {
    for (Index k = layer_count() - 1; k >= first_learner_; --k) {
        context.check_interrupt();
        const FlushDenormals flush;
        layers_[k]->backward(work.signals[k], work.signals[k + 1], for_layer(pass, k));
    }
}

template <class T>
void Network<T>::propagate_group(Context& context, const Samples& samples, Range positions, Workspace<T>& work,
                                 const Pass& pass) const {
    const Span<double> losses = Span<double>(work.losses).slice(pass.rows);
    if (!samples.x.is_sparse() && work.signals.front().bands.empty())
        copy_rows(samples.x, samples.rows.slice(positions), work.signals.front().values_in(pass));
    if (!forward(context, work, pass))
        return std::fill(losses.begin(), losses.end(), std::numeric_limits<double>::quiet_NaN());
    {
        const FlushDenormals flush;
        differentiate_loss(loss_, samples, positions, work.signals.back().values_in(pass),
                           work.signals.back().deltas_in(pass), losses);
    }
    if (pass.is_training) backward(context, work, pass);
    if (work.outputs.rows > 0)
        write_outputs(loss_, work.signals.back().values_in(pass), work.outputs.row_slice(positions));
}

template <class T>
double Network<T>::propagate(Context& context, const Samples& samples, Range positions, const Plan& plan,
                             Workspace<T>& work) const {
    if (samples.x.is_sparse()) {
        work.sparse.gather(samples.x, samples.rows.slice(positions));
        work.signals.front().sparse = work.sparse.rows();
        work.signals.front().sparse_transposed = work.sparse.transposed();
    } else if (!work.signals.front().bands.empty()) {
        multiply_bands(context, samples.x, samples.rows.slice(positions), layers_.front()->weights(), plan.threads(),
                       work.signals.front().bands);
    }
    // Only convolutions sum within a group, so only they need the groups to be the same for any plan.
    const Index step = takes_images() ? work.group_rows : 1;
    const Chunks shares(positions.size(), takes_images() ? step : tile_rows, plan.threads(), step);
    parallel_for(context, shares.size(), [&](Index task, int) {
        for (Index i = shares[task].begin; i < shares[task].end; i += work.group_rows) {
            const Range rows{i, std::min(i + work.group_rows, shares[task].end)};
            const Pass pass{rows, work.purpose == Purpose::train, i / work.group_rows, task * work.group_rows,
                            work.seed};
            propagate_group(context, samples, {positions.begin + rows.begin, positions.begin + rows.end}, work, pass);
        }
    });
    return std::accumulate(work.losses.begin(), work.losses.begin() + positions.size(), 0.0);
}

template <class T>
void Network<T>::for_each_gradient(Context& context, const Workspace<T>& work, Index batch, const Plan& plan,
                                   const std::function<void(Index, Dense<const T>)>& use) const {
    const Extent extent{batch, ceil_div(batch, work.group_rows)};
    parallel_for(context, plan.threads(), [&](Index task, int) {
        alignas(cache_line) T scratch[Tile::most_rows * tile_width<T>];
        for (const Index t : plan.tiles[task]) {
            context.check_interrupt();
            const FlushDenormals flush;
            const Tile& tile = tiles_[t];
            const Dense<T> gradient{scratch, tile.rows.size(), tile.cols.size(), tile_width<T>, 1};
            layers_[tile.layer]->gradient(work.signals[tile.layer], work.signals[tile.layer + 1], extent, tile,
                                          gradient);
            use(t, gradient);
        }
    });
}

template class Network<float>;
template class Network<double>;

}  // namespace brisk::nets
