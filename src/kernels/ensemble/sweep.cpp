#include "ensemble/sweep.hpp"

#include <array>

#include "ensemble/decide.hpp"

namespace brisk::ensemble {
namespace {

// A sweep pays for every split, and a walk for every level. They break even at about this size.
constexpr Index most_swept_splits = 8 * lanes<double>;
// Enough rows to repay the decoding of a split, and few enough that their places stay in registers.
constexpr Index swept_vectors = vector_registers / 4;
constexpr Index swept_rows = swept_vectors * lanes<double>;

}  // namespace

bool Sweeper::suits(PackedView tree) {
    return tree.splits.size() <= most_swept_splits &&
           std::none_of(tree.splits.begin(), tree.splits.end(), [](const Split& s) { return s.has_high_codes(); });
}

void Sweeper::take(const Matrix& block) {
    block_ = block;
    padded_rows_ = round_up(block.rows(), swept_rows);
    is_copied_.assign(block.cols(), false);
    columns_.make_room(padded_rows_ * block.cols());
    leaves_.make_room(padded_rows_);
}

void Sweeper::copy_column(Index column) {
    double* copy = &columns_[column * padded_rows_];
    block_.visit_dense([=](auto x) {
        for (Index row = 0; row < x.rows; ++row) copy[row] = x(row, column);
    });
    std::fill(copy + block_.rows(), copy + padded_rows_, 0);
    is_copied_[column] = true;
}

const NodeId* Sweeper::sweep(PackedView tree) {
    std::array<double, most_swept_splits> node_of_split{};
    for (Index node = 0; node < tree.links.size(); ++node) {
        if (tree.links[node] >= 0) node_of_split[tree.links[node]] = static_cast<double>(node);
    }
    for (const Split& split : tree.splits) {
        if (!is_copied_[split.feature]) copy_column(split.feature);
    }
    for (Index first = 0; first < padded_rows_; first += swept_rows) {
        // A parent's split comes before its children's, so one pass takes every row to its leaf.
        std::array<Batch<double>, swept_vectors> at;
        at.fill(0);
        for (NodeId s = 0; s < tree.splits.size(); ++s) {
            const Split& split = tree.splits[s];
            const double* column = &columns_[split.feature * padded_rows_ + first];
            const Batch<double> node(node_of_split[s]), left(left_child(s)), right = left + 1;
            const Batch<double> threshold(split.threshold());
            const auto apply = [&](auto child_for) {
                for (Index v = 0; v < swept_vectors; ++v) {
                    at[v] = xsimd::select(at[v] == node, child_for(load(column + v * lanes<double>)), at[v]);
                }
            };
            if (split.is_subset()) {
                apply([&](Batch<double> x) {
                    return xsimd::select(outside_subset(x, Words(split.operand)), right, left);
                });
            } else if (split.kind == Split::missing_goes_right) {
                apply([&](Batch<double> x) { return xsimd::select(x <= threshold, left, right); });
            } else {
                apply([&](Batch<double> x) { return xsimd::select(x > threshold, right, left); });
            }
        }
        double leaves[swept_rows];
        for (Index v = 0; v < swept_vectors; ++v) store(leaves + v * lanes<double>, at[v]);
        for (Index i = 0; i < swept_rows; ++i) leaves_[first + i] = static_cast<NodeId>(leaves[i]);
    }
    return leaves_.data();
}

}  // namespace brisk::ensemble
