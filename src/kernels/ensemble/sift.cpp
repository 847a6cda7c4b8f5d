#include "ensemble/sift.hpp"

#include <numeric>

#include "ensemble/decide.hpp"

namespace brisk::ensemble {
namespace {

// Nanoseconds: to number a column, to list a stored value, to begin on a split, and to pass one of its values.
constexpr double column_cost = 0.25, value_cost = 1, split_cost = 6, entry_cost = 0.7;

}  // namespace

void Sifter::number_columns(Index columns) {
    slot_of_column_ = Buffer<std::int32_t>(columns, 0);
    tests_of_slot_.assign(1, 0);
    for (const Split& split : splits_) {
        std::int32_t& slot = slot_of_column_[split.feature];
        if (slot == 0) {
            slot = static_cast<std::int32_t>(tests_of_slot_.size());
            tests_of_slot_.push_back(0);
        }
        ++tests_of_slot_[slot];
    }
}

// The block's values in the tested columns.
Span<const Sifter::Entry> Sifter::collect(const Matrix& block) {
    by_row_.make_room(block.stored());
    Entry* next = by_row_.data();
    block.visit_sparse([&next, slots = slot_of_column_.data()](auto x) {
        for (Row row = 0; row < x.rows; ++row) {
            const Range entries = x.entries(row);
            for (Index k = entries.begin; k < entries.end; ++k) {
                const std::int32_t slot = slots[x.columns[k]];
                *next = {x.values[k], row, slot};
                next += slot != 0;
            }
        }
    });
    return {by_row_.data(), next - by_row_.data()};
}

bool Sifter::take(const Matrix& block, double budget) {
    const bool is_numbered = !slot_of_column_.empty();
    budget -= value_cost * static_cast<double>(block.stored()) + split_cost * static_cast<double>(splits_.size());
    if (budget < (is_numbered ? 0 : column_cost * static_cast<double>(block.cols()))) return false;
    if (!is_numbered) number_columns(block.cols());

    const Span<const Entry> entries = collect(block);
    ends_.assign(tests_of_slot_.size(), 0);
    for (const Entry& entry : entries) ++ends_[entry.slot];
    if (entry_cost * std::inner_product(ends_.begin(), ends_.end(), tests_of_slot_.begin(), 0.0) > budget) return false;

    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), Index{0});
    by_slot_.make_room(entries.size());
    for (const Entry& entry : entries) by_slot_[ends_[entry.slot]++] = entry;
    leaves_.resize(block.rows());
    return true;
}

const NodeId* Sifter::sift(PackedView tree) {
    presumed_.make_room(tree.links.size());
    for (auto node = static_cast<NodeId>(tree.links.size() - 1); node >= 0; --node) {  // children first
        const std::int32_t link = tree.links[node];
        presumed_[node] = link < 0 ? node : presumed_[left_child(link) + goes_right(tree, tree.splits[link], 0)];
    }
    std::fill(leaves_.begin(), leaves_.end(), presumed_[0]);
    for (NodeId s = 0; s < tree.splits.size(); ++s) {
        const Split split = tree.splits[s];
        const NodeId* children = &presumed_[left_child(s)];
        const NodeId here = children[goes_right(tree, split, 0)];
        const Index slot = slot_of_column_[split.feature];
        for (const Entry& entry : Span<const Entry>(by_slot_).slice({ends_[slot - 1], ends_[slot]})) {
            if (leaves_[entry.row] == here) leaves_[entry.row] = children[goes_right(tree, split, entry.value)];
        }
    }
    return leaves_.data();
}

}  // namespace brisk::ensemble
