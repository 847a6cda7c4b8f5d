#include "ensemble/walk.hpp"

#include "core/across_lanes.hpp"
#include "ensemble/decide.hpp"
#include "tree/lookup.hpp"

namespace brisk::ensemble {
namespace {

// The tests of this many rows stay in L1 between the passes of a step.
constexpr Index rows_a_strip = 256;
// With fewer, there is too little to overlap, and each row walks alone.
constexpr Index least_rows_together = 4;
// Marking this many of a sparse block's values costs about as much as looking one up.
constexpr Index marks_a_look_up = 8;

template <class X>
NodeId walk_alone(X x, PackedView tree, Row row) {
    NodeId node = 0;
    for (std::int32_t link = tree.links[0]; link >= 0; link = tree.links[node]) {
        const Split& split = tree.splits[link];
        node = left_child(link) + goes_right(tree, split, tree::value_in_any_order(x, row, split.feature));
    }
    return node;
}

// The rows that are on their way: row[i] is at node[i], whose link is link[i].
struct Travellers {
    Row* row;
    NodeId* node;
    std::int32_t* link;
    Index count;
};

// What the next tests of some travellers compare, side by side.
struct Strip {
    double values[rows_a_strip];
    Word operands[rows_a_strip];
    std::int32_t kinds[rows_a_strip];
};

template <class ValueOf>
void gather_tests(PackedView tree, Travellers at, Strip& strip, ValueOf value_of) {
    for (Index i = 0; i < at.count; ++i) {
        const Split& split = tree.splits[at.link[i]];
        strip.values[i] = value_of(i, split.feature);
        strip.operands[i] = split.operand;
        strip.kinds[i] = split.kind;
    }
}

template <class T>
void gather_tests(Dense<const T> x, const StoredColumns&, PackedView tree, Travellers at, Strip& strip) {
    gather_tests(tree, at, strip, [=](Index i, Index column) { return x(at.row[i], column); });
}

template <class T, class I>
void gather_tests(Csr<T, I> x, const StoredColumns& stored, PackedView tree, Travellers at, Strip& strip) {
    std::int32_t doubtful[rows_a_strip];
    Index count = 0;
    gather_tests(tree, at, strip, [&](Index i, Index column) {
        doubtful[count] = static_cast<std::int32_t>(i);
        count += stored.may_hold(at.row[i], column);
        return 0.0;
    });
    for (const Index i : Span(doubtful, count)) {
        strip.values[i] = tree::value_in_any_order(x, at.row[i], tree.splits[at.link[i]].feature);
    }
}

// Looks up each subset that has high codes, and leaves a test with the same outcome that has none.
void search_subsets(PackedView tree, Index count, Strip& strip) {
    for (Index i = 0; i < count; ++i) {
        if (!Split{strip.operands[i], 0, strip.kinds[i]}.has_high_codes()) continue;
        strip.operands[i] = tree::in_subset(&tree.subsets[strip.kinds[i]], strip.values[i]);
        strip.values[i] = 0;
    }
}

void apply_tests(const Strip& strip, bool has_subsets, Travellers at) {
    for (Index i = 0; i < at.count; i += lanes<double>) {
        const Batch<double> x = load(strip.values + i), kind = load_as<double>(strip.kinds + i);
        const Words operand = load(strip.operands + i);
        Mask<double> right =
            (x > xsimd::bitwise_cast<double>(operand)) | (isnan(x) & (kind == Split::missing_goes_right));
        if (has_subsets) right = (right & (kind < 0)) | (outside_subset(x, operand) & (kind >= 0));
        double sides[lanes<double>];
        store(sides, xsimd::select(right, Batch<double>(1), Batch<double>(0)));
        for (Index k = 0; k < lanes<double>; ++k) at.node[i + k] = static_cast<NodeId>(sides[k]);
    }
}

// A step is a chain of three loads and a test. Taking it in passes lets many of each overlap.
void step_down(const Matrix& x, const StoredColumns& stored, PackedView tree, Travellers all) {
    Strip strip;
    for (Index first = 0; first < all.count; first += rows_a_strip) {
        const Travellers at{all.row + first, all.node + first, all.link + first,
                            std::min(rows_a_strip, all.count - first)};
        x.visit([&](auto form) { gather_tests(form, stored, tree, at, strip); });
        if (!tree.subsets.empty()) search_subsets(tree, at.count, strip);
        apply_tests(strip, !tree.subsets.empty(), at);
        for (Index i = 0; i < at.count; ++i) {
            at.node[i] += left_child(at.link[i]);
            at.link[i] = tree.links[at.node[i]];
        }
    }
}

// Moves the travellers who are at a leaf to the end of two lists. Returns how many remain.
Index set_aside_arrivals(Travellers at, Row* rows, NodeId* leaves) {
    constexpr Index width = lanes<std::int32_t>;
    store(at.link + at.count, Batch<std::int32_t>(-1));  // the spare lanes arrive, after all the others
    Index remaining = 0;
    for (Index i = 0; i < at.count; i += width) {
        const auto row = load(at.row + i), link = load(at.link + i);
        const auto goes_on = link >= 0;
        store(rows + i - remaining, chosen_lanes(row, ~goes_on));
        store(leaves + i - remaining, chosen_lanes(load(at.node + i), ~goes_on));
        store(at.row + remaining, chosen_lanes(row, goes_on));
        store(at.link + remaining, chosen_lanes(link, goes_on));
        remaining += count_bits(goes_on.mask());
    }
    return remaining;
}

}  // namespace

void StoredColumns::mark(const Matrix& block) {
    constexpr Index bits_a_value = 16;  // or up to twice that, so about one bit in twenty is set
    const Index wanted = std::min(block.cols(), bits_a_value * block.stored() / block.rows());
    bits_a_row_ = Index{1} << bit_width(wanted);
    words_.assign(ceil_div(block.rows() * bits_a_row_, 64), 0);
    block.visit_sparse([&](auto x) {
        for (Index row = 0; row < x.rows; ++row) {
            for (Index k = x.starts[row]; k < x.starts[row + 1]; ++k) {
                const Index bit = row * bits_a_row_ + (x.columns[k] & (bits_a_row_ - 1));
                words_[bit >> 6] |= Word{1} << (bit & 63);
            }
        }
    });
}

void Walker::take(const Matrix& block) {
    block_ = block;
    stored_.clear();
    steps_ = 0;
}

Arrivals Walker::walk(PackedView tree, Span<const Row> rows) {
    const Index room = padded<std::int32_t>(rows.size()) + lanes<std::int32_t>;
    if (lists_.size() < 5 * room) lists_ = Buffer<std::int32_t>(5 * room, 0);
    Travellers at{&lists_[0], &lists_[room], &lists_[2 * room], rows.size()};
    Row* arrived = &lists_[3 * room];
    NodeId* leaves = &lists_[4 * room];
    if (rows.size() < least_rows_together || tree.splits.empty()) {
        for (Index i = 0; i < rows.size(); ++i)
            leaves[i] = block_.visit([&](auto form) { return walk_alone(form, tree, rows[i]); });
        return {rows, leaves};
    }
    std::copy(rows.begin(), rows.end(), at.row);
    std::fill_n(at.link, at.count, tree.links[0]);
    while (at.count > 0) {
        steps_ += at.count;
        if (block_.is_sparse() && stored_.empty() && steps_ * marks_a_look_up > block_.stored()) stored_.mark(block_);
        step_down(block_, stored_, tree, at);
        const Index done = rows.size() - at.count;
        at.count = set_aside_arrivals(at, arrived + done, leaves + done);
    }
    return {{arrived, rows.size()}, leaves};
}

}  // namespace brisk::ensemble
