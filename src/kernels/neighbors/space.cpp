#include "neighbors/space.hpp"

#include <algorithm>

#include "linalg/vector_product.hpp"

namespace brisk::neighbors {

void Space::choose_scale(std::vector<double> magnitudes) {
    magnitudes.erase(std::remove(magnitudes.begin(), magnitudes.end(), 0.0), magnitudes.end());
    if (magnitudes.empty()) return;
    const auto median = magnitudes.begin() + (magnitudes.size() - 1) / 2;
    std::nth_element(magnitudes.begin(), median, magnitudes.end());
    constexpr int widest_exponent = 1000;  // the scale and its inverse are both normal numbers
    scale_ = std::ldexp(1.0, -std::clamp(std::ilogb(*median), -widest_exponent, widest_exponent));
    unit_ = 1 / scale_;
}

std::unique_ptr<Space> make_space(Context& context, const Matrix& references, const Request& request,
                                  Span<const Rows> strips, Index queries) {
    if (!references.is_sparse()) return dense_space(context, references, request, strips, queries);
    require_finite(context, references);
    return sparse_space(references, request.metric, strips);
}

std::vector<std::int32_t> spread_rows(Index rows, Index count) {
    count = std::min(count, rows);
    std::vector<std::int32_t> picked(count);
    for (Index i = 0; i < count; ++i) picked[i] = static_cast<std::int32_t>(i * rows / count);
    return picked;
}

double greatest_magnitude(Span<const double> values) {
    double greatest = 0;
    for (const double value : values) greatest = std::max(greatest, std::abs(value));
    return greatest;
}

bool normalise(Span<double> values) {
    const auto sum_of_squares = [&] { return inner_product(values, values); };
    double squares = sum_of_squares();
    if (!(0x1p-900 < squares && squares < 0x1p900)) {  // they may have underflowed or overflowed
        const double greatest = greatest_magnitude(values);
        if (greatest == 0) return false;
        for (double& value : values) value /= greatest;
        squares = sum_of_squares();
    }
    const double factor = 1 / std::sqrt(squares);
    for (double& value : values) value *= factor;
    return true;
}

}  // namespace brisk::neighbors
