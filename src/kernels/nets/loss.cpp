#include "nets/loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/denormals.hpp"
#include "core/simd.hpp"
#include "nets/activation.hpp"

namespace brisk::nets {
namespace {

template <class T>
double cross_entropy(const T* scores, Index cols, Index label, T weight, T* deltas) {
    const Softmax<T> terms = softmax(scores, cols, weight, deltas);
    deltas[label] -= weight;
    return (terms.peak - scores[label]) + std::log(terms.total);
}

// The same against a share for each class.
template <class T>
double cross_entropy(const T* scores, Index cols, const double* shares, T weight, T* deltas) {
    const double total = std::accumulate(shares, shares + cols, 0.0);
    const Softmax<T> terms = softmax(scores, cols, static_cast<T>(weight * total), deltas);
    double loss = total * std::log(terms.total);
    for (Index j = 0; j < cols; ++j) {
        deltas[j] -= static_cast<T>(weight * shares[j]);
        loss += shares[j] * (terms.peak - scores[j]);
    }
    return loss;
}

template <class T>
Batch<T> output_of(Loss loss, Batch<T> z) {
    return loss == Loss::binary_entropy ? logistic<T>(z) : loss == Loss::poisson ? xsimd::exp(z) : z;
}

// Written in the scores z, so that an output that rounds to 0 or 1 still has a finite loss.
template <class T>
Batch<T> loss_of(Loss loss, Batch<T> z, Batch<T> output, Batch<T> target) {
    const Batch<T> zero(0), one(1);
    if (loss == Loss::binary_entropy) {
        return xsimd::max(z, zero) - target * z - xsimd::log(xsimd::max(output, one - output));
    }
    if (loss == Loss::poisson) {
        return target * (xsimd::log(xsimd::select(target > zero, target, one)) - z - one) + output;
    }
    return T(0.5) * (z - target) * (z - target);
}

// For rows that fill a vector. The targets are converted in `deltas`, and each is read before it is replaced.
template <class T>
double elementwise_loss(Loss loss, const T* scores, Index cols, const double* targets, T weight, T* deltas) {
    std::transform(targets, targets + cols, deltas, [](double target) { return static_cast<T>(target); });
    Batch<T> total(0);
    for (Index j = 0; j < cols; j += lanes<T>) {
        const Batch<T> z = load(scores + j), target = load(deltas + j), output = output_of<T>(loss, z);
        store(deltas + j, within_row(weight * (output - target), j, cols, 0));
        total += within_row(loss_of<T>(loss, z, output, target), j, cols, 0);
    }
    return xsimd::reduce_add(total);
}

// Treats the elements of shorter rows as one long vector, since a row is often a single output.
template <class T>
void differentiate_elements(Loss loss, const Samples& samples, Range positions, Dense<const T> scores, Dense<T> deltas,
                            Span<double> losses) {
    std::fill(losses.begin(), losses.end(), 0);
    struct Place {
        Index row, col;
    };
    for (Place next{0, 0}; next.row < scores.rows;) {
        Place places[lanes<T>];
        T z[lanes<T>] = {}, targets[lanes<T>] = {}, errors[lanes<T>], terms[lanes<T>];
        Index count = 0;
        for (; count < lanes<T> && next.row < scores.rows; ++count) {
            const Index sample = samples.rows[positions.begin + next.row];
            places[count] = next;
            z[count] = scores.row(next.row)[next.col];
            targets[count] = static_cast<T>(samples.targets[sample * scores.cols + next.col]);
            next = next.col + 1 < scores.cols ? Place{next.row, next.col + 1} : Place{next.row + 1, 0};
        }
        const Batch<T> outputs = output_of<T>(loss, load(z));
        store(errors, outputs - load(targets));
        store(terms, loss_of<T>(loss, load(z), outputs, load(targets)));
        for (Index k = 0; k < count; ++k) {
            const auto [row, col] = places[k];
            const double weight = samples.weight_at(positions.begin + row);
            deltas.row(row)[col] = static_cast<T>(weight * errors[k]);
            losses[row] += weight * terms[k];
        }
    }
}

}  // namespace

template <class T>
void write_outputs(Loss loss, Dense<T> scores, Dense<T> out) {
    const FlushDenormals flush;
    for (Index i = 0; i < scores.rows; ++i) {
        T* row = scores.row(i);
        if (loss == Loss::cross_entropy) {
            softmax(row, scores.cols, T(1), row);
        } else {
            for (Index j = 0; j < scores.cols; j += lanes<T>) store(row + j, output_of<T>(loss, load(row + j)));
        }
        std::copy_n(row, scores.cols, out.row(i));
    }
}

template <class T>
void differentiate_loss(Loss loss, const Samples& samples, Range positions, Exactly<Dense<const T>> scores,
                        Dense<T> deltas, Span<double> losses) {
    const bool is_elementwise = loss != Loss::cross_entropy;
    if (is_elementwise && scores.cols < lanes<T>)
        return differentiate_elements(loss, samples, positions, scores, deltas, losses);
    for (Index i = 0; i < scores.rows; ++i) {
        const Index sample = samples.rows[positions.begin + i];
        const double weight = samples.weight_at(positions.begin + i);
        const auto factor = static_cast<T>(weight);
        const auto row_loss = [&](const T* z, T* out) {
            if (!is_elementwise && !samples.labels.empty())
                return cross_entropy(z, scores.cols, samples.labels[sample], factor, out);
            const double* targets = &samples.targets[sample * scores.cols];
            return is_elementwise ? elementwise_loss(loss, z, scores.cols, targets, factor, out)
                                  : cross_entropy(z, scores.cols, targets, factor, out);
        };
        losses[i] = weight * row_loss(scores.row(i), deltas.row(i));
    }
}

template void write_outputs(Loss, Dense<float>, Dense<float>);
template void write_outputs(Loss, Dense<double>, Dense<double>);
template void differentiate_loss(Loss, const Samples&, Range, Dense<const float>, Dense<float>, Span<double>);
template void differentiate_loss(Loss, const Samples&, Range, Dense<const double>, Dense<double>, Span<double>);

}  // namespace brisk::nets
