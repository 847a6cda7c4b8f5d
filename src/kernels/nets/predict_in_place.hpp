// The forward pass of dense layers whose weights stay in the caller's arrays.
#pragma once

#include <vector>

#include "core/context.hpp"
#include "nets/options.hpp"

namespace brisk::nets {

// `arrays` are each layer's weights and then its biases. No activation may be softmax, which the loss
// applies. Returns false if it met NaN or infinity.
template <class T>
bool predict_in_place(Context& context, const std::vector<Matrix>& arrays, const std::vector<Activation>& activations,
                      Loss loss, const Matrix& x, Dense<T> out);

}  // namespace brisk::nets
