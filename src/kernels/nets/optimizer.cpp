#include "nets/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/simd.hpp"

namespace brisk::nets {
namespace {

// Adds move(i, j, g) to each vector of a tile, where g is the gradient of the whole objective.
template <class T, class Move>
double move_tile(Dense<T> values, Tile tile, Dense<const T> gradient, T share, T penalty, Move move) {
    Batch<T> squares(0);
    for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        const T* sums = gradient.row(i - tile.rows.begin);
        for (Index j = tile.cols.begin; j < tile.cols.end; j += lanes<T>) {
            const Batch<T> w = load(values.row(i) + j);
            squares = xsimd::fma(w, w, squares);
            store(values.row(i) + j, w + move(i, j, share * (load(sums + j - tile.cols.begin) + penalty * w)));
        }
    }
    return tile.is_bias ? 0 : xsimd::reduce_add(squares);
}

}  // namespace

Step::Step(const EpochOptions& options, Index number, Index batch)
    : options_(options), rate_(options.rate), share_(1 / static_cast<double>(batch)) {
    if (options.optimizer != Optimizer::adam) return;
    const auto t = static_cast<double>(number);
    rate_ *= std::sqrt(1 - std::pow(options.second_decay, t)) / (1 - std::pow(options.first_decay, t));
}

template <class T>
double Step::apply(const Learner<T>& learner, const Tile& tile, Exactly<Dense<const T>> gradient) const {
    const auto narrow = [](double value) { return static_cast<T>(value); };
    const T rate = narrow(rate_), share = narrow(share_), penalty = tile.is_bias ? 0 : narrow(options_.penalty);
    const T keep_first = narrow(options_.first_decay), keep_second = narrow(options_.second_decay);
    const Dense<T> first = learner.first_moment, second = learner.second_moment;

    if (!options_.has_second_moment()) {
        const bool looks_ahead = options_.optimizer == Optimizer::nesterov;
        return move_tile(learner.values, tile, gradient, share, penalty, [=](Index i, Index j, Batch<T> g) {
            const Batch<T> m = keep_first * load(first.row(i) + j) - rate * g;
            store(first.row(i) + j, m);
            return looks_ahead ? keep_first * m - rate * g : m;
        });
    }
    const T take_first = narrow(1 - options_.first_decay), take_second = narrow(1 - options_.second_decay);
    const T epsilon = std::max(narrow(options_.epsilon), std::numeric_limits<T>::min());
    const auto next_second = [=](Index i, Index j, Batch<T> g) {
        const Batch<T> v = keep_second * load(second.row(i) + j) + take_second * g * g;
        store(second.row(i) + j, v);
        return v;
    };
    if (options_.optimizer == Optimizer::rmsprop) {
        return move_tile(learner.values, tile, gradient, share, penalty, [=](Index i, Index j, Batch<T> g) {
            const Batch<T> scaled = g / xsimd::sqrt(next_second(i, j, g) + epsilon);
            const Batch<T> m = keep_first * load(first.row(i) + j) - rate * scaled;
            store(first.row(i) + j, m);
            return m;
        });
    }
    return move_tile(learner.values, tile, gradient, share, penalty, [=](Index i, Index j, Batch<T> g) {
        const Batch<T> m = keep_first * load(first.row(i) + j) + take_first * g;
        store(first.row(i) + j, m);
        return -rate * m / (xsimd::sqrt(next_second(i, j, g)) + epsilon);
    });
}

template double Step::apply(const Learner<float>&, const Tile&, Dense<const float>) const;
template double Step::apply(const Learner<double>&, const Tile&, Dense<const double>) const;

}  // namespace brisk::nets
