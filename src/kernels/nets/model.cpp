#include "nets/model.hpp"

#include <algorithm>
#include <cmath>
#include <variant>

#include "core/errors.hpp"
#include "nets/epoch.hpp"
#include "nets/objective.hpp"
#include "nets/predict.hpp"
#include "nets/predict_in_place.hpp"

namespace brisk::nets {
namespace {

template <class T>
Span<T> span_for(const Network<T>&, Floats floats, Index size) {
    const Span<T> span = std::get<Span<T>>(std::pair(floats.narrow, floats.wide));
    require(span.size() == size, "The array for the network's results has the wrong type or size.");
    return span;
}

// A row of outputs for each sample, or no rows if no array was given.
template <class T>
Dense<T> room_for_outputs(const Network<T>& network, const Samples& samples, Floats out) {
    if (out.narrow.empty() && out.wide.empty()) return {};
    const Index rows = samples.rows.size();
    return row_major(span_for(network, out, rows * network.outputs()).data(), rows, network.outputs());
}

template <class T, class U>
void write_slot(Network<T>& network, Slot slot, Span<U> flat) {
    for (Index k = 0; k < network.layer_count(); ++k) {
        const Dense<T> source = network.slot(slot, k);
        copy_rows(source, Range{0, source.rows}, network.layer_in(flat, k));
    }
}

bool all_below(Span<const std::int32_t> indices, Index bound) {
    return std::all_of(indices.begin(), indices.end(), [bound](Index i) { return i >= 0 && i < bound; });
}

// Every window must hold some of the image.
bool is_sound(const Slide& slide) {
    return slide.length > 0 && slide.stride > 0 && slide.stops > 0 && slide.margin >= 0 &&
           slide.margin < slide.window && slide.stops - 1 <= (slide.length - 1 + slide.margin) / slide.stride;
}

bool is_sound(const LayerSpec& spec) {
    if (spec.kind == LayerKind::dense) return true;
    if (!spec.takes_images()) return spec.inputs == spec.outputs && spec.rate >= 0 && spec.rate < 1;
    return is_sound(spec.down) && is_sound(spec.across) && spec.activation != Activation::softmax &&
           spec.inputs == spec.input_channels() * spec.down.length * spec.across.length &&
           spec.outputs == spec.output_channels() * spec.down.stops * spec.across.stops &&
           (spec.has_parameters() || spec.input_channels() == spec.output_channels());
}

[[noreturn]] void reject_overflow(Context& context, const Matrix& x) {
    require_finite(context, x);
    reject("The network's sums overflowed: X or the model's weights hold values that are too large or not finite.");
}

void require_fit(const Matrix& weights, const Matrix& biases, Index layer, Index inputs, Index outputs) {
    require(weights.rows() == inputs && weights.cols() == outputs && biases.rows() == 1 && biases.cols() == outputs,
            "The weights and biases of layer ", layer, " do not fit it or each other.");
}

void check_chain(const std::vector<LayerSpec>& layers) {
    require(std::any_of(layers.begin(), layers.end(), [](const LayerSpec& spec) { return spec.has_parameters(); }),
            "A network needs at least one layer with weights.");
    for (std::size_t k = 0; k < layers.size(); ++k) {
        require(layers[k].inputs > 0 && layers[k].outputs > 0, "Layer ", k, " has no inputs or no outputs.");
        require(is_sound(layers[k]), "The sizes of layer ", k, " do not fit its kind.");
        if (k == 0) continue;
        require(layers[k].inputs == layers[k - 1].outputs, "Layer ", k, " takes ", layers[k].inputs,
                " inputs, but the layer before it has ", layers[k - 1].outputs, " outputs.");
    }
}

}  // namespace

struct Model::State {
    std::variant<Network<float>, Network<double>> network;
    bool takes_sparse;

    template <class Visitor>
    decltype(auto) visit(Visitor visitor) {
        return std::visit(visitor, network);
    }
};

Model::Model(const std::vector<LayerSpec>& layers, Loss loss, bool is_float32) {
    check_chain(layers);
    const bool takes_sparse = layers.front().kind == LayerKind::dense;
    state_.reset(is_float32 ? new State{Network<float>(layers, loss), takes_sparse}
                            : new State{Network<double>(layers, loss), takes_sparse});
}

Model::~Model() = default;

Index Model::outputs() const {
    return state_->visit([](auto& network) { return network.outputs(); });
}

Index Model::parameter_count() const {
    return state_->visit([](auto& network) { return network.parameter_count(); });
}

void Model::load(Slot slot, const std::vector<Matrix>& arrays) {
    state_->visit([&](auto& network) {
        std::size_t next = 0;
        for (Index k = 0; k < network.layer_count(); ++k) {
            const auto target = network.slot(slot, k);
            if (target.rows == 0) continue;
            require(next + 2 <= arrays.size(), "The model lacks the weights and biases of layer ", k, ".");
            const Matrix &weights = arrays[next++], &biases = arrays[next++];
            require_fit(weights, biases, k, target.rows - 1, target.cols);
            copy_rows(weights, Range{0, weights.rows()}, target);
            copy_rows(biases, Range{0, 1}, target.row_slice({weights.rows(), target.rows}));
        }
    });
}

void Model::save(Slot slot, Floats flat) {
    state_->visit(
        [&](auto& network) { write_slot(network, slot, span_for(network, flat, network.parameter_count())); });
}

void Model::forget(Slot moment) {
    require(moment != Slot::parameters, "A network cannot forget its parameters.");
    state_->visit([&](auto& network) { network.forget(moment); });
}

void Model::check(const Matrix& x) const {
    const Index inputs = state_->visit([](auto& network) { return network.inputs(); });
    require(x.rows() > 0 && x.cols() == inputs, "X must have rows, and the network's ", inputs, " columns.");
    require(state_->takes_sparse || !x.is_sparse(), "X may be sparse only if the network's first layer is dense.");
}

void Model::check(const Samples& samples) const {
    check(samples.x);
    const Index rows = samples.x.rows();
    const bool has_labels =
        !samples.labels.empty() && state_->visit([](auto& network) { return network.loss() == Loss::cross_entropy; });
    require(!samples.rows.empty() && all_below(samples.rows, rows), "The rows to learn from are not rows of X.");
    require(has_labels ? samples.labels.size() == rows && all_below(samples.labels, outputs())
                       : samples.targets.size() == rows * outputs(),
            "y does not fit the rows of X and the network's ", outputs(), " outputs.");
    require(samples.weights.empty() || samples.weights.size() == rows, "There must be one weight a row of X.");
}

void Model::predict(Context& context, const Matrix& x, Floats out) const {
    check(x);
    const bool finite = state_->visit([&](auto& network) {
        const auto results = span_for(network, out, x.rows() * outputs());
        return nets::predict(context, network, x, row_major(results.data(), x.rows(), outputs()));
    });
    if (!finite) reject_overflow(context, x);
}

EpochLoss Model::train_epoch(Context& context, const Samples& samples, const EpochOptions& options, Floats out) {
    check(samples);
    require(options.batch_size > 0 && options.batch_size <= samples.rows.size(), "The batch size is out of range.");
    const EpochLoss loss = state_->visit([&](auto& network) {
        return nets::train_epoch(context, network, samples, options, room_for_outputs(network, samples, out));
    });
    if (!std::isfinite(loss.data)) require_finite(context, samples.x);
    return loss;
}

double Model::assess(Context& context, const Samples& samples, Floats out) const {
    check(samples);
    const double loss = state_->visit([&](auto& network) {
        return nets::assess(context, network, samples, room_for_outputs(network, samples, out));
    });
    if (!std::isfinite(loss)) reject_overflow(context, samples.x);
    return loss;
}

double Model::evaluate(Context& context, const Samples& samples, double penalty, Span<const double> parameters,
                       Span<double> gradient) {
    check(samples);
    require(parameters.size() == parameter_count() && gradient.size() == parameter_count(), "The network has ",
            parameter_count(), " parameters.");
    return state_->visit(
        [&](auto& network) { return FullBatch(context, network, samples, penalty).evaluate(parameters, gradient); });
}

descent::LbfgsResult Model::minimise(Context& context, const Samples& samples, double penalty,
                                     const descent::LbfgsOptions& options) {
    check(samples);
    const descent::LbfgsResult result = state_->visit([&](auto& network) {
        Buffer<double> parameters(network.parameter_count());
        write_slot(network, Slot::parameters, Span<double>(parameters));
        FullBatch objective(context, network, samples, penalty);
        const auto evaluate = [&](Span<const double> at, Span<double> gradient) {
            return objective.evaluate(at, gradient);
        };
        const descent::LbfgsResult found = descent::minimise_lbfgs(context, evaluate, parameters, options);
        network.set_parameters(parameters);
        return found;
    });
    if (!std::isfinite(result.value)) require_finite(context, samples.x);
    return result;
}

void predict_dense(Context& context, const std::vector<Matrix>& arrays, const std::vector<Activation>& activations,
                   Loss loss, const Matrix& x, Floats out) {
    require(!arrays.empty() && arrays.size() == 2 * activations.size(), "Each layer needs its weights and biases.");
    require(x.rows() > 0, "X must have rows.");
    Index width = x.cols();
    for (std::size_t k = 0; k < activations.size(); ++k) {
        require(!arrays[2 * k].is_sparse() && arrays[2 * k].cols() > 0, "Layer ", k,
                " needs a dense array of weights.");
        require(activations[k] != Activation::softmax, "Only the loss may apply softmax.");
        require_fit(arrays[2 * k], arrays[2 * k + 1], k, width, arrays[2 * k].cols());
        width = arrays[2 * k].cols();
    }
    const auto fill = [&](auto results) {
        require(results.size() == x.rows() * width, "The array for the network's results has the wrong size.");
        return predict_in_place(context, arrays, activations, loss, x, row_major(results.data(), x.rows(), width));
    };
    if (!(out.narrow.empty() ? fill(out.wide) : fill(out.narrow))) reject_overflow(context, x);
}

}  // namespace brisk::nets
