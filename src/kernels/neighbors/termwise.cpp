#include "neighbors/termwise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/simd.hpp"
#include "neighbors/selection.hpp"

namespace brisk::neighbors {
namespace {

using V = Batch<double>;

constexpr Index vectors = group_size / lanes<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

// Queries enough to repay laying out a group, and few enough to stay in cache beside it.
constexpr Index most_in_block = 64;

// Up to here, repeated multiplication is quicker than a logarithm.
constexpr double greatest_multiplied_power = 1024;

// What a pair of rows has gathered from the columns so far.
struct Sums {
    V a = 0, b = 0, c = 0;
};

// Calls add(sums, q, x) with the values of each column, and writes finish(sums).
template <class Add, class Finish>
void fold(Span<const double> query, const double* group, double* distances, Add add, Finish finish) {
    Sums sums[vectors];
    for (Index j = 0; j < query.size(); ++j) {
        for (Index v = 0; v < vectors; ++v) add(sums[v], V(query[j]), load(group + j * group_size + v * lanes<double>));
    }
    for (Index v = 0; v < vectors; ++v) store(distances + v * lanes<double>, finish(sums[v]));
}

V count(Mask<double> condition) { return select(condition, V(1), V(0)); }

// A quotient in which 0 / 0 is 0.
V share(V part, V whole) { return select(part == 0, part, part / whole); }

void chebyshev(Span<const double> query, const double* group, double* distances) {
    fold(query, group, distances, [](Sums& s, V q, V x) { s.a = max(s.a, abs(q - x)); }, [](Sums s) { return s.a; });
}

V raise(V base, double power) {
    if (power == std::floor(power) && power <= greatest_multiplied_power) return pow(base, static_cast<int>(power));
    return exp(log(base) * power);
}

// Differences are taken as shares of the greatest, whose powers stay in range. That greatest is
// also a lower bound of the distance, which often spares the powers.
void minkowski(double power, Span<const double> query, const double* group, double limit, double* distances) {
    chebyshev(query, group, distances);
    for (Index i = 0; i < group_size; i += lanes<double>) {
        const V greatest = load(distances + i);
        if (all(greatest > limit)) continue;
        V sum = 0;
        for (Index j = 0; j < query.size(); ++j) {
            sum += raise(share(abs(load(group + j * group_size + i) - query[j]), greatest), power);
        }
        store(distances + i, greatest * raise(sum, 1 / power));
    }
}

// The distance between two sets, from how many columns are in both, in just one or the other, and in all.
V between_sets(Metric metric, V both, V first, V second, double columns) {
    const V either = first + second;
    switch (metric) {
        case Metric::jaccard:
            return share(either, either + both);
        case Metric::dice:
            return share(either, either + 2 * both);
        case Metric::rogers_tanimoto:
            return 2 * either / (either + columns);
        case Metric::russell_rao:
            return (columns - both) / columns;
        case Metric::sokal_sneath:
            return share(either, either + both / 2);
        default:  // Yule's
            return share(2 * first * second, first * second + both * (columns - both - either));
    }
}

// Offers a group's distances, of which `references` are the first. An undefined one counts as infinite.
void offer_group(const double* distances, Range references, Selection& selection) {
    std::uint64_t beyond = 0;
    for (Index i = 0; i < group_size; i += lanes<double>)
        beyond |= (load(distances + i) > selection.limit()).mask() << i;
    for (std::uint64_t left = ~beyond & ((std::uint64_t{1} << references.size()) - 1); left != 0; left &= left - 1) {
        const int i = lowest_bit(left);
        selection.offer(references.begin + i, std::isnan(distances[i]) ? infinity : distances[i]);
    }
}

}  // namespace

void measure_group(const Request& request, Span<const double> query, const double* group, double limit,
                   double* distances) {
    const double columns = static_cast<double>(query.size());
    const auto by = [&](auto add, auto finish) { fold(query, group, distances, add, finish); };
    switch (request.metric) {
        case Metric::chebyshev:
            return chebyshev(query, group, distances);
        case Metric::minkowski:
            return minkowski(request.power, query, group, limit, distances);
        case Metric::hamming:
            return by([](Sums& s, V q, V x) { s.a += count(q != x); }, [&](Sums s) { return s.a / columns; });
        case Metric::canberra:
            return by([](Sums& s, V q, V x) { s.a += share(abs(q - x), abs(q) + abs(x)); }, [](Sums s) { return s.a; });
        case Metric::bray_curtis:
            return by(
                [](Sums& s, V q, V x) {
                    s.a += abs(q - x);
                    s.b += abs(q) + abs(x);
                },
                [](Sums s) { return share(s.a, s.b); });
        case Metric::nan_euclidean:  // the columns that both rows have stand for all
            return by(
                [](Sums& s, V q, V x) {
                    s.a += select(isnan(q - x), V(0), (q - x) * (q - x));
                    s.b += count(!isnan(q - x));
                },
                [&](Sums s) { return sqrt(s.a * (columns / s.b)); });
        default:  // a row is the set of its columns that are not zero
            return by(
                [](Sums& s, V q, V x) {
                    s.a += count(q != 0) * count(x != 0);
                    s.b += count(q != 0);
                    s.c += count(x != 0);
                },
                [&](Sums s) { return between_sets(request.metric, s.a, s.b - s.a, s.c - s.a, columns); });
    }
}

Neighbors search_termwise(Context& context, const Matrix& references, const Matrix& queries, const Request& request) {
    require(!references.is_sparse(), "This metric needs dense references.");
    const Missing missing = request.metric == Metric::nan_euclidean ? Missing::allowed : Missing::rejected;
    require_finite(context, references, "X", missing);
    require_finite(context, queries, "X", missing);
    const Index cols = references.cols();
    const Index least_in_part = grain_for(0.3 * static_cast<double>((cols + 3) * queries.rows()));
    const Tiles tiles(context, queries.rows(), references.rows(), most_in_block, least_in_part);
    return select_in_tiles(context, tiles, request, [&](Range block, Range part, Selection* selections, int) {
        Buffer<double> asked(block.size() * cols), group(cols * group_size, 0);
        copy_rows(queries, block, row_major(asked.data(), block.size(), cols));
        for (Index first = part.begin; first < part.end; first += group_size) {
            if (first % strip_width == 0) context.check_interrupt();
            const Range rows{first, std::min(first + group_size, part.end)};
            const Matrix columns =
                references.visit_dense([&](auto x) { return Matrix(x.row_slice(rows).transposed()); });
            copy_rows(columns, Range{0, cols}, row_major(group.data(), cols, group_size));
            for (Index q = 0; q < block.size(); ++q) {
                double distances[group_size];
                measure_group(request, {&asked[q * cols], cols}, group.data(), selections[q].limit(), distances);
                offer_group(distances, rows, selections[q]);
            }
        }
    });
}

}  // namespace brisk::neighbors
