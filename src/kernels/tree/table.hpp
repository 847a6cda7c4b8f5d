// The table that every search reads: a node's channels, summed over the rows that share a slot.
//
// Slots are in order of rank, and some may be empty. A channel's slots lie side by side, so that a
// vector holds as many candidate splits as it has lanes.
#pragma once

#include "core/simd.hpp"
#include "tree/node.hpp"

namespace brisk::tree {

// Each channel has room for whole vectors, and holds zeros past the last slot.
struct Table {
    double* cells = nullptr;
    Index stride = 0;

    double* channel(Index number) const { return cells + number * stride; }
    Table from(Index slot) const { return {cells + slot, stride}; }
};

// An odd number of cache lines, which keeps the channels out of one another's cache sets.
inline Index stride_for(Index slots) { return (ceil_div(slots, 8) | 1) * 8; }

// Calls visit(k, channel) for the channels that rows are added to, where k is the place among the
// node's totals. The classes' weights already make up the total weight.
template <class Visit>
XSIMD_INLINE void for_each_tallied(const Problem& problem, const Node& node, Visit visit) {
    const Index active = node.active_count();
    for (Index k = 0; k < active; ++k) visit(k, node.active[k]);
    if (!problem.classifies()) visit(active, problem.weight_channel());
    if (problem.counts_rows) visit(active + 1, problem.rows_channel());
}

inline void clear(const Problem& problem, const Node& node, Table table, Index slots) {
    for_each_tallied(problem, node, [=](Index, Index channel) {
        double* cells = table.channel(channel);
        store(cells, Batch<double>(0));  // most tables have no more, and this saves them a call of memset
        for (Index i = lanes<double>; i < slots; i += lanes<double>) store(cells + i, Batch<double>(0));
    });
}

// Positive where a slot holds rows, and exactly zero where not, even in a table made by subtraction.
inline Batch<double> occupancy(const Problem& problem, const Node& node, Table table, Index slot) {
    if (problem.counts_rows) return load(table.channel(problem.rows_channel()) + slot);
    if (!problem.classifies()) return load(table.channel(problem.weight_channel()) + slot);
    Batch<double> weight(0);
    for (const Index label : node.active) weight += load(table.channel(label) + slot);
    return weight;
}

// Adds rows to a table. It calls pass(row_at) once for each group of channels, and the pass says
// where the rows belong: row_at(position)(slot) adds one.
template <class Pass>
XSIMD_INLINE void tally(const Problem& problem, const Sample& sample, Table table, Pass pass) {
    const Label* labels = sample.labels;
    const double *residuals = sample.residuals, *weights = sample.weights;
    double *weight_cells = table.channel(problem.weight_channel()), *row_cells = table.channel(problem.rows_channel());

    const auto add_classes = [&](auto weight_at) {
        for (Index k = 0; k < problem.targets.outputs; ++k) {
            pass([=, own = labels + k * sample.stride](Index i) {
                return [cells = table.channel(own[i]), w = weight_at(i)](Index slot) { cells[slot] += w; };
            });
        }
    };
    const auto add_first_target = [&](auto weight_at) {
        pass([=](Index i) {
            return [=, w = weight_at(i), amount = residuals[i] * weight_at(i)](Index slot) {
                table.cells[slot] += amount;
                weight_cells[slot] += w;
            };
        });
    };
    const auto one = [](Index) { return 1.0; };
    const auto given = [=](Index i) { return weights[i]; };

    if (labels && problem.counts_rows && !sample.shares && problem.targets.outputs == 1) {
        pass([=](Index i) {
            return [=, cells = table.channel(labels[i]), w = weights[i]](Index slot) {
                cells[slot] += w;
                row_cells[slot] += 1;
            };
        });
        return;
    }
    if (labels) {
        weights ? add_classes(given) : add_classes(one);
    } else {
        weights ? add_first_target(given) : add_first_target(one);
    }

    // The other targets, and then the rows. Each adds the product of two arrays, of which null is all ones.
    const Index width = problem.targets.width;
    for (Index k = labels ? width : 1; k < width + problem.counts_rows; ++k) {
        double* cells = k < width ? table.channel(k) : row_cells;
        const double* a = k < width ? residuals + k * sample.stride : sample.shares;
        const double* b = k < width ? weights : nullptr;
        pass([=](Index i) {
            return [=, amount = (a ? a[i] : 1) * (b ? b[i] : 1)](Index slot) { cells[slot] += amount; };
        });
    }
}

// Rows that fall in one slot wait for each other. Tallying this many columns at once hides the wait.
inline constexpr Index columns_at_once = 4;

struct ColumnPlace {
    const Column* column;
    Index first_slot;
};

// Adds the sample to a table in which each of some packed columns has a slot for every rank.
void tally_ranks(const Problem& problem, const Sample& sample, Span<const ColumnPlace> places, Table table);

// The table that a node may hand down to a child.
inline Table own_table(const Problem& problem, Node& node) {
    return {node.table.data(), stride_for(problem.ranks->packed_slots)};
}

// Fills the part of the node's own table that belongs to the packed ones among `columns`, which rise.
void tally_own_table(const Problem& problem, Node& node, Span<const std::int32_t> columns);
// Turns that part of a parent's table, which `node` now holds, into its own by taking its sibling's away.
void subtract_sibling(const Problem& problem, Node& node, Node& sibling, Span<const std::int32_t> columns);

}  // namespace brisk::tree
