// What a network is made of, what it learns from, and how.
//
// With weights s and a penalty p, a batch of n samples has the objective
//
//     (sum_i s_i loss(output_i, target_i) + p/2 |W|^2) / n,
//
// where W is every layer's weights, without the biases.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"
#include "core/views.hpp"

namespace brisk::nets {

enum class Activation { identity, logistic, tanh, relu, softmax };

// Each loss comes with the output function that makes its derivative `output - target`.
enum class Loss {
    squared,         // identity; half the squared error
    poisson,         // exp; half the Poisson deviance
    binary_entropy,  // logistic; one yes-or-no question an output
    cross_entropy,   // softmax; one class an output
};

enum class LayerKind { dense, convolution, max_pooling, dropout, activation };

// How a window slides along one axis of an image.
struct Slide {
    Index length = 1;  // of the image
    Index window = 1;
    Index stride = 1;
    Index margin = 0;  // by which the first window begins before the image
    Index stops = 1;   // the length of the output

    Index start(Index stop) const { return stop * stride - margin; }
};

struct LayerSpec {
    LayerKind kind = LayerKind::dense;
    Index inputs = 0;
    Index outputs = 0;
    Activation activation = Activation::identity;
    bool learns_biases = true;
    double rate = 0;     // of dropout
    Slide down, across;  // of convolution and pooling

    bool takes_images() const { return kind == LayerKind::convolution || kind == LayerKind::max_pooling; }
    bool has_parameters() const { return kind == LayerKind::dense || kind == LayerKind::convolution; }
    Index input_channels() const { return inputs / down.length / across.length; }
    Index output_channels() const { return outputs / down.stops / across.stops; }
};

struct Samples {
    Matrix x;
    Span<const std::int32_t> rows;    // the rows of `x` to learn from, in order
    Span<const std::int32_t> labels;  // for cross-entropy only: a class for each row of `x`
    Span<const double> targets;       // or else these: row-major, a row for each row of `x`
    Span<const double> weights;       // one for each row of `x`; empty if all are 1
    double scale = 1;                 // a factor on every weight

    double weight_at(Index position) const { return weights.empty() ? scale : scale * weights[rows[position]]; }
};

enum class Optimizer { momentum, nesterov, adam, rmsprop };

struct EpochOptions {
    Optimizer optimizer = Optimizer::adam;
    Index batch_size = 200;
    Index steps_taken = 0;  // before this epoch, for Adam's correction of its moments
    double rate = 1e-3;
    double penalty = 0;
    double first_decay = 0.9;     // the momentum, or Adam's beta 1
    double second_decay = 0.999;  // Adam's beta 2, or RMSprop's rho
    double epsilon = 1e-8;
    std::uint64_t seed = 0;  // with the step's number, it decides what dropout drops

    bool has_second_moment() const { return optimizer == Optimizer::adam || optimizer == Optimizer::rmsprop; }
};

// The two terms of the batches' objectives, each averaged over the samples of an epoch.
struct EpochLoss {
    double data = 0;
    double penalty = 0;
    double first = 0;  // the first batch's `data` term, which is that of the network as it came
};

// An array to fill: the one of these that has the model's precision.
struct Floats {
    Span<float> narrow;
    Span<double> wide;
};

// What a network keeps for each parameter. The first moment is also the velocity under momentum.
enum class Slot { parameters, first_moment, second_moment };

}  // namespace brisk::nets
