// The test of a packed split, on one value and on a vector of them.
#pragma once

#include "core/simd.hpp"
#include "ensemble/pack.hpp"

namespace brisk::ensemble {

inline bool goes_right(PackedView tree, const Split& split, double value) {
    if (split.is_subset()) return !tree::in_subset(&tree.subsets[split.kind], value);
    return std::isnan(value) ? split.kind == Split::missing_goes_right : value > split.threshold();
}

using Words = Batch<Word>;

// A missing value has no bit, and neither has a high code.
inline Mask<double> outside_subset(Batch<double> x, Words members) {
    const Batch<double> high(Split::high_codes);
    // Adding 2^52 leaves a small whole number in the lowest bits.
    const Words code = xsimd::bitwise_cast<Word>(xsimd::select(abs(x) < high, abs(x), high) + 0x1p52) & Words(63);
    return xsimd::batch_bool_cast<double>(((members >> code) & Words(1)) == Words(0));
}

}  // namespace brisk::ensemble
