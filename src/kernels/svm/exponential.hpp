// The exponential of the RBF kernel. Its argument is never positive, which halves the work.
#pragma once

#include <array>
#include <limits>

#include "core/simd.hpp"

namespace brisk::svm {

inline constexpr double log2_of_e = 1.4426950408889634;

// An exponent made of terms larger than this has lost a quarter of float64's digits to cancellation.
inline constexpr double far_exponent = 1 << 13;

// Smaller powers of 2 are taken as this one, so that products with them do not become denormal. In
// float64, whose results users see, they are 0, so that machines which tie far from the data do so exactly.
template <class T>
inline constexpr T least_exponent = sizeof(T) == 4 ? -80 : -900;

// The Taylor series of 2^x, with enough terms for T's precision where |x| <= 1/2.
template <class T>
inline constexpr auto exp2_series = [] {
    std::array<T, sizeof(T) == 4 ? 7 : 13> terms{};
    double term = 1;
    for (std::size_t n = 0; n < terms.size(); term /= log2_of_e * static_cast<double>(++n)) {
        terms[n] = static_cast<T>(term);
    }
    return terms;
}();

// 2^min(x, 0), to about an ulp.
template <class T>
XSIMD_INLINE Batch<T> exp2_of_negative(Batch<T> x) {
    using Integer = xsimd::as_integer_t<T>;
    constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
    // Adding this rounds to a whole number, and leaves its biased exponent in the lowest bits.
    constexpr T rounder =
        static_cast<T>((Integer{3} << (fraction_bits - 1)) + std::numeric_limits<T>::max_exponent - 1);

    const Mask<T> vanishes = sizeof(T) == 4 ? Mask<T>(false) : x < Batch<T>(least_exponent<T>);
    x = xsimd::min(xsimd::max(x, Batch<T>(least_exponent<T>)), Batch<T>(0));
    const Batch<T> shifted = x + rounder;
    const Batch<T> fraction = x - (shifted - rounder);
    Batch<T> series(exp2_series<T>.back());
    for (int n = static_cast<int>(exp2_series<T>.size()) - 2; n >= 0; --n) {
        series = xsimd::fma(series, fraction, Batch<T>(exp2_series<T>[n]));
    }
    const Batch<T> power = series * xsimd::bitwise_cast<T>(xsimd::bitwise_cast<Integer>(shifted) << fraction_bits);
    return xsimd::select(vanishes, Batch<T>(0), power);
}

}  // namespace brisk::svm
