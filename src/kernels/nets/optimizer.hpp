// The rules that turn a gradient into a step. With a rate r and decays b1 and b2:
//
//     momentum   m = b1 m - r g                                 w += m
//     Nesterov   the same m                                     w += b1 m - r g
//     Adam       m = b1 m + (1 - b1) g,  v = b2 v + (1 - b2) g^2,
//                w -= r sqrt(1 - b2^t) / (1 - b1^t) * m / (sqrt(v) + epsilon)     (Kingma and Ba)
//     RMSprop    the same v,  m = b1 m - r g / sqrt(v + epsilon),  w += m         (Tieleman and Hinton)
#pragma once

#include "core/views.hpp"
#include "nets/layer.hpp"
#include "nets/options.hpp"

namespace brisk::nets {

// One layer's parameters and moments, padded to whole vectors. Plain momentum has no second one.
template <class T>
struct Learner {
    Dense<T> values, first_moment, second_moment;
};

// The update of step `number`, counting from 1, on a batch of `batch` samples.
class Step {
  public:
    Step(const EpochOptions& options, Index number, Index batch);

    // Moves a tile, given the gradient of the batch's summed loss. Returns the sum of the squares
    // of its penalised parameters before the move.
    template <class T>
    double apply(const Learner<T>& learner, const Tile& tile, Exactly<Dense<const T>> gradient) const;

  private:
    EpochOptions options_;
    double rate_;
    double share_;  // of each sample in the batch's objective
};

}  // namespace brisk::nets
