#include "tree/expand.hpp"

#include <numeric>

#include "core/errors.hpp"

namespace brisk::tree {
namespace {

// Enough for a depth-first walk to allocate nothing, and few enough not to pile up on one thread.
constexpr std::size_t most_spare_nodes = 128;
constexpr std::size_t most_spare_tables = 32;
// A table is handed down while it stays in the second-level cache, and has at most this many cells
// for each rank that tallying the node would read.
constexpr Index most_table_cells = 1 << 17;
constexpr Index cells_a_rank = 2;
// A difference has the rounding error of the tally that it came from. Below this share of that
// tally's size, the error could decide a tie, so the node is tallied afresh.
constexpr double least_share_of_tally = 1.0 / (1 << 10);

// Fills the sample with the rows that have weight, and returns whether all the weights are whole.
bool fill_root(const Problem& problem, Sample& sample, Move* moves) {
    const Targets& targets = problem.targets;
    const Index rows = sample.size;
    const double* weights = targets.weights.data();
    Index size = 0;
    if (targets.weights.empty()) {
        std::iota(sample.rows, sample.rows + rows, 0);
        size = rows;
    } else {
        for (Row row = 0; row < rows; ++row) {
            sample.rows[size] = row;
            if (moves) moves[row] = make_move(size, !(weights[row] > 0));
            size += weights[row] > 0;
        }
    }
    sample.size = size;

    for (Index k = 0; sample.labels && k < targets.outputs; ++k) {
        Label* labels = sample.labels + k * sample.stride;
        const Index outputs = targets.outputs, first_channel = k * targets.classes();
        for (Index i = 0; i < size; ++i)
            labels[i] = static_cast<Label>(first_channel + targets.labels[sample.rows[i] * outputs + k]);
    }
    for (Index k = 0; sample.residuals && k < targets.width; ++k) {
        double* residuals = sample.residuals + k * sample.stride;
        for (Index i = 0; i < size; ++i) residuals[i] = targets.values[sample.rows[i] * targets.width + k];
    }
    if (sample.shares) std::fill_n(sample.shares, size, 1.0);
    if (sample.weights && targets.weights.empty()) std::fill_n(sample.weights, size, 1.0);
    Index fractions = 0;
    for (Index i = 0; !targets.weights.empty() && i < size; ++i) {
        const double weight = sample.weights[i] = weights[sample.rows[i]];
        fractions += weight != std::nearbyint(weight);
    }
    return fractions == 0;
}

}  // namespace

void Expander::begin_root(Problem& problem, SampleStore& store, std::uint64_t seed, Family& family) {
    const Index rows = problem.ranks->x.rows();
    Node& root = *(family.children[0] = new_node());
    problem.weighted = !problem.targets.weights.empty() || problem.options.share_missing;
    store.make_room(problem, rows);
    root.store = &store;
    root.offset = root.depth = 0;
    root.seed = seed;
    root.has_lists = !lists_.entries.empty();
    root.sample = store.sample(0, rows);
    const bool weights_are_whole = fill_root(problem, root.sample, root.has_lists ? lists_.moves.data() : nullptr);
    require(root.sample.size > 0, "Every row has a weight of zero.");

    summarise_root(problem, root);
    problem.total_weight = root.weight();
    require(root.weight() > 1e-100 && root.weight() < 1e100, "The weights must add up to between 1e-100 and 1e100.");
    const bool weights_are_exact = weights_are_whole && root.weight() < 0x1p53 && !problem.options.share_missing;
    problem.counts_rows = problem.weighted && (!weights_are_exact || problem.options.min_samples_leaf > 1);

    plan(nullptr, root);
    if (root.open && is_worth_a_table(root)) plan_tally(root);
}

void Expander::begin(Context& context, Family& family) {
    const Node& parent = *family.parent;
    for (NodePtr& child : family.children) child = new_node();
    divider_.divide(context, parent, family.test, *family.children[0], *family.children[1]);
    for (const int side : {0, 1}) {
        Node& child = *family.children[side];
        child.depth = parent.depth + 1;
        child.seed = scramble(parent.seed + 1 + side);
        plan(&parent, child);
    }
    plan_tables(family);
}

void Expander::plan(const Node* parent, Node& node) {
    const GrowthOptions& options = problem_.options;
    const double least_impurity = problem_.classifies() ? std::numeric_limits<double>::epsilon() : 0;
    node.open = node.impurity > least_impurity && node.depth < options.max_depth &&
                node.rows() >= static_cast<double>(options.min_samples_split) - row_count_slack &&
                node.rows() >= 2 * problem_.min_leaf_rows() && node.weight() >= 2 * problem_.min_leaf_weight() &&
                !(options.criterion == Criterion::poisson && has_lone_count(problem_, node));
    node.split.score = no_score;
    node.columns.clear();
    if (node.open) chooser_.choose(parent, node);
}

bool Expander::is_worth_a_table(const Node& node) const {
    const Ranks& ranks = *problem_.ranks;
    const Index cells = ranks.packed_slots * (problem_.targets.width + !problem_.classifies() + problem_.counts_rows);
    return problem_.tallies() && !problem_.draws_columns() && cells > 0 && cells <= most_table_cells &&
           cells <= cells_a_rank * node.sample.size * ranks.packed_columns;
}

void Expander::plan_tally(Node& node) {
    if (!spare_tables_.empty()) {
        node.table = std::move(spare_tables_.back());
        spare_tables_.pop_back();
    }
    node.table.make_room(stride_for(problem_.ranks->packed_slots) * problem_.channels());
    node.table_source = TableSource::tally;
    node.tallied_weight = node.weight();
    node.tallied_squares = node.squares;
}

// Only the smaller child is tallied, if the larger can have what that leaves of the parent's table.
void Expander::plan_tables(Family& family) {
    Node& parent = *family.parent;
    const bool left_is_larger = family.children[0]->sample.size > family.children[1]->sample.size;
    Node &larger = *family.children[!left_is_larger], &smaller = *family.children[left_is_larger];
    const bool larger_has_table = larger.open && is_worth_a_table(larger);
    const bool is_accurate = larger.weight() >= least_share_of_tally * parent.tallied_weight &&
                             larger.squares >= least_share_of_tally * parent.tallied_squares;
    // Shares of rows, unlike counts, would not cancel to exactly zero in an empty slot.
    if (larger_has_table && parent.has_table() && !larger.recentred && !larger.own_store &&
        (problem_.sums_are_exact() || is_accurate)) {
        larger.table = std::move(parent.table);
        larger.table_source = TableSource::subtraction;
        larger.tallied_weight = parent.tallied_weight;
        larger.tallied_squares = parent.tallied_squares;
        plan_tally(smaller);
    } else {
        if (larger_has_table) plan_tally(larger);
        if (smaller.open && is_worth_a_table(smaller)) plan_tally(smaller);
    }
}

void Expander::examine(Context& context, Family& family, Index part, Index parts, Split& left, Split& right) {
    const auto share_of = [&](const Node& node) {
        const auto count = static_cast<Index>(node.columns.size());
        return Range{count * part / parts, count * (part + 1) / parts};
    };
    // Where there is anything to hand down, open children have the same columns.
    for (const NodePtr& child : family.children) {
        if (!child || !child->open) continue;
        hand_down(context, family, Span<const std::int32_t>(child->columns).slice(share_of(*child)));
        break;
    }
    for (const int side : {0, 1}) {
        Node* child = family.children[side].get();
        if (child && child->open) searcher_.search(context, *child, share_of(*child), side == 0 ? left : right);
    }
}

void Expander::hand_down(Context& context, Family& family, Span<const std::int32_t> columns) {
    // Dividing a list this long takes about a millisecond.
    constexpr Index rows_worth_a_poll = 1 << 20;
    const Ranks& ranks = *problem_.ranks;
    Node &first = *family.children[0], *second = family.children[1].get();
    for (Index k = 0; first.has_lists && k < columns.size(); ++k) {
        const Column& column = ranks.columns[columns[k]];
        if (column.list == none) continue;
        Entry* list = lists_.of(first, column);
        if (family.parent) {
            const Index size = family.parent->sample.size;
            if (size > rows_worth_a_poll) context.check_interrupt();
            divide_list({list, size}, lists_.moves_of(*family.parent), list, spare_list_);
            continue;
        }
        const Entry* all = ranks.lists.empty() ? list : &ranks.lists[column.list * lists_.rows];
        if (first.sample.size < lists_.rows) {
            divide_list({all, lists_.rows}, lists_.moves.data(), list, spare_list_);
        } else if (all != list) {
            std::copy_n(all, lists_.rows, list);
        }
    }

    for (Node* child : {&first, second}) {
        if (child && child->table_source == TableSource::tally) tally_own_table(problem_, *child, columns);
    }
    if (first.table_source == TableSource::subtraction) subtract_sibling(problem_, first, *second, columns);
    if (second && second->table_source == TableSource::subtraction) subtract_sibling(problem_, *second, first, columns);
}

void Expander::conclude(Context& context, Family& family) {
    const double least_gain =
        (problem_.options.min_impurity_decrease - std::numeric_limits<double>::epsilon()) * problem_.total_weight;
    for (const NodePtr& child : family.children) {
        if (!child) continue;
        Node& node = *child;
        if (node.open && !node.split.found() && problem_.draws_columns()) {
            chooser_.draw_until_split(node, [&](Range part) { searcher_.search(context, node, part, node.split); });
        }
        if (least_gain > 0 && node.split.found() && Scorer(problem_, node).gain(node.split.score) < least_gain) {
            node.split.score = no_score;
        }
        if (node.has_table() && !(node.split.found() && is_worth_a_table(node))) drop_table(node);
    }
}

NodePtr Expander::new_node() {
    if (spare_nodes_.empty()) return std::make_unique<Node>();
    NodePtr node = std::move(spare_nodes_.back());
    spare_nodes_.pop_back();
    return node;
}

void Expander::recycle(NodePtr node) {
    drop_table(*node);
    node->own_store.reset();
    if (spare_nodes_.size() < most_spare_nodes) spare_nodes_.push_back(std::move(node));
}

void Expander::drop_table(Node& node) {
    node.table_source = TableSource::absent;
    if (node.table.empty()) return;
    if (spare_tables_.size() < most_spare_tables) spare_tables_.push_back(std::move(node.table));
    node.table = {};
}

}  // namespace brisk::tree
