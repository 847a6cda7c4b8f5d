// From a classifier's scores to its probabilities.
#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"

namespace brisk {

struct SoftmaxOptions {
    bool against_rest = false;  // each score is the log odds of its class against the rest
    bool logarithms = false;    // of the probabilities; they stay finite where those round to 0
};

// `scores` is dense, with a column for each class, or a single one of log odds for the second of two.
template <class T>
void softmax(Context& context, const Matrix& scores, SoftmaxOptions options, Dense<T> out);

}  // namespace brisk
