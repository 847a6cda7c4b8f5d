// Planting a k-d tree: order the rows, fill the blocks, and see whether it was worth it.
#include <algorithm>
#include <cmath>
#include <vector>

#include "core/parallel.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/space.hpp"

namespace brisk::neighbors {
namespace {

constexpr Index fan = TreeLayout::fan;

// With more columns than this, boxes seldom exclude enough to repay the planting.
constexpr Index most_columns = 24;

// Rows enough to tell a range's widest column.
constexpr Index spread_sample = 24;

// A row costs this many times as much in a tree as in the product, which is float32 and serves many
// queries at once. Against that, the product's shortlist costs each query as much as some blocks do.
constexpr double cost_in_tree = 8;
constexpr double free_blocks = 64;

// Other metrics measure a row as a tree does, but need not choose among boxes or fetch it for each query.
constexpr double termwise_cost_in_tree = 2;

// Differences far smaller or greater than such an extent still have normal squares.
constexpr double least_extent = 0x1p-300, greatest_extent = 0x1p300;

// Equal values are ordered by row, so that the search can pass over all but the first of many copies.
struct Entry {
    double value;
    std::int32_t row;

    bool operator<(const Entry& other) const { return value != other.value ? value < other.value : row < other.row; }
};

// The column in which about `count` of the entries' rows differ most from one to the next, or -1 if in none.
template <class T>
Index widest_column(Dense<const T> x, Span<Entry> entries, Index count) {
    double spreads[most_columns] = {};
    const Index step = std::max<Index>(entries.size() / count, 1);
    for (Index i = step; i < entries.size(); i += step) {
        const Index row = entries[i].row, previous = entries[i - step].row;
        for (Index j = 0; j < x.cols; ++j) spreads[j] += std::abs(x(row, j) - x(previous, j));
    }
    const double* widest = std::max_element(spreads, spreads + x.cols);
    return *widest > 0 ? widest - spreads : -1;
}

// Brings the `half` entries that are lowest in the widest column to the front.
template <class T>
void split(Dense<const T> x, Span<Entry> entries, Index half) {
    if (entries.size() <= half) return;
    Index column = widest_column(x, entries, spread_sample);
    if (column < 0) column = std::max<Index>(widest_column(x, entries, entries.size()), 0);
    for (Entry& entry : entries) entry.value = x(entry.row, column);
    std::nth_element(entries.begin(), entries.begin() + half, entries.end());
}

// Splits fall at multiples of powers of two, so every block at every level is a cell of the k-d tree.
Buffer<Entry> order_rows(Context& context, const Matrix& x) {
    Buffer<Entry> entries(x.rows());
    for (std::int32_t row = 0; row < x.rows(); ++row) entries[row].row = row;
    for (Index size = Index{1} << bit_width(x.rows() - 1); size > fan; size /= 2) {
        const Chunks chunks(x.rows(), grain_for(10), Chunks::default_most, size);
        parallel_for(context, chunks, [&](Range chunk, int) {
            for (Index first = chunk.begin; first < chunk.end; first += size) {
                const Span<Entry> cell(&entries[first], std::min(size, chunk.end - first));
                x.visit_dense([&](auto form) { split(form, cell, size / 2); });
            }
        });
    }
    return entries;
}

// Calls fill(block, its values) for each block of a level.
template <class Fill>
void fill_level(Context& context, const TreeLayout& layout, Index level, Span<double> tree, Fill fill) {
    parallel_for(context, Chunks(layout.blocks(level), grain_for(300)), [&](Range blocks, int) {
        std::fill(tree.data() + layout.start(level, blocks.begin), tree.data() + layout.start(level, blocks.end), 0.0);
        for (Index block = blocks.begin; block < blocks.end; ++block) fill(block, &tree[layout.start(level, block)]);
    });
}

void fill_rows(Context& context, const TreeLayout& layout, const Matrix& x, Span<const Entry> order,
               Span<double> tree) {
    fill_level(context, layout, 0, tree, [&](Index block, double* values) {
        std::int32_t rows[fan];
        const Index count = layout.members(0, block);
        for (Index i = 0; i < count; ++i) values[i] = rows[i] = order[block * fan + i].row;
        copy_rows(x, Rows(rows, count), Dense<double>{values + layout.lows, count, x.cols(), 1, fan});
    });
}

void fill_boxes(Context& context, const TreeLayout& layout, Index level, Index cols, Span<double> tree) {
    fill_level(context, layout, level, tree, [&](Index block, double* values) {
        for (Index i = 0; i < layout.members(level, block); ++i) {
            const double* child = &tree[layout.start(level - 1, block * fan + i)];
            const Index count = layout.members(level - 1, block * fan + i);
            for (Index line = 0; line <= cols; ++line) {  // the row numbers, then the lows
                values[line * fan + i] = *std::min_element(child + line * fan, child + line * fan + count);
            }
            for (Index j = 0; j < cols; ++j) {
                const double* highs = child + layout.highs(level - 1) + j * fan;
                values[layout.highs(level) + j * fan + i] = *std::max_element(highs, highs + count);
            }
        }
    });
}

// The longest side of the box around all rows.
double extent(const TreeLayout& layout, Index cols, Span<const double> tree) {
    const double* root = &tree[layout.start(layout.top(), 0)];
    const Index count = layout.members(layout.top(), 0);
    double longest = 0;
    for (Index j = 0; j < cols; ++j) {
        const double *lows = root + layout.lows + j * fan, *highs = root + layout.highs(layout.top()) + j * fan;
        longest = std::max(longest, *std::max_element(highs, highs + count) - *std::min_element(lows, lows + count));
    }
    return longest;
}

}  // namespace

Buffer<double> plant_tree(Context& context, const Matrix& x, Request request) {
    request.k = std::clamp<Index>(request.k, 1, x.rows());
    require_searchable(x.rows(), request);
    if (x.is_sparse() || x.cols() > most_columns || !suits_tree(request.metric)) return {};
    require_finite(context, x);

    const TreeLayout layout(x.rows(), x.cols());
    Buffer<double> tree(layout.size());
    fill_rows(context, layout, x, order_rows(context, x), tree);
    for (Index level = 1; level <= layout.top(); ++level) fill_boxes(context, layout, level, x.cols(), tree);

    const double side = extent(layout, x.cols(), tree);
    if (side < least_extent || side > greatest_extent) return {};
    const double cost = has_bounds(request.metric) ? cost_in_tree : termwise_cost_in_tree;
    const double affordable = static_cast<double>(layout.blocks(0)) / cost + free_blocks;
    request.self = Self::excluded;
    if (static_cast<double>(layout.blocks(0)) <= free_blocks) return tree;
    if (blocks_opened(tree, x, request) > affordable) return {};
    return tree;
}

}  // namespace brisk::neighbors
