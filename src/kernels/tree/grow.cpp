// The order in which nodes are expanded, and how threads share that work.
#include "tree/grow.hpp"

#include <queue>

#include "core/parallel.hpp"
#include "tree/draft.hpp"
#include "tree/expand.hpp"
#include "tree/prune.hpp"

namespace brisk::tree {
namespace {

// Threads share a node's columns only if it has this many ranks to read: some 20 microseconds' worth.
constexpr Index least_shared_work = 1 << 14;
// Enough tasks for each thread that unequal ones even out.
constexpr Index subtrees_a_thread = 8;
constexpr Index parts_a_thread = 4;
// Threads count finished rows on their own, and add them to the shared count in lots of this size.
constexpr Index rows_a_report = 1 << 12;
// Sorting a node's rows costs about this many times as much as ranking them, and searching the ranks, does.
constexpr double cost_of_sorting_afresh = 3;

}  // namespace

class Grower::Schedule {
  public:
    Schedule(const Ranks& ranks, const GrowthOptions& options, Buffer<Entry> lists) {
        problem_.ranks = &ranks;
        problem_.options = options;
        if (ranks.list_count == 0 || problem_.draws_columns() || options.random_cuts) return;
        lists_.rows = ranks.x.rows();
        lists_.entries = std::move(lists);
        lists_.entries.make_room(ranks.list_count * lists_.rows);
        lists_.moves = Buffer<Move>(lists_.rows);
    }

    Tree grow(Context& context, const Targets& targets, std::uint64_t seed) {
        const GrowthOptions& options = problem_.options;
        problem_.targets = targets;
        check_problem(problem_);
        workers_.resize(std::max<std::size_t>(workers_.size(), context.threads()));
        top_.clear();
        for (const auto& worker : workers_) {
            if (worker) worker->draft.clear();
        }

        Family family;
        worker(0).expander.begin_root(problem_, store_, seed, family);
        if (reports_progress) context.progress.total = family.children[0]->sample.size;
        examine_together(context, {&family, 1});
        const bool best_first = options.best_first || options.max_leaf_nodes != unlimited;
        const std::vector<Piece> pieces = best_first ? grow_best_first(context, std::move(family.children[0]))
                                                     : grow_by_levels(context, std::move(family.children[0]));

        Tree tree = assemble(context, pieces, targets.width, offsets_);
        if (options.ccp_alpha > 0) tree = prune(tree);
        tree.float32_misses = top_.float32_misses;
        for (const auto& worker : workers_) tree.float32_misses += worker ? worker->draft.float32_misses : 0;
        sizes_.make_room(tree.nodes.size());
        for (Index node = 0; node < tree.nodes.size(); ++node) sizes_[node] = tree.nodes[node].rows;
        if (reports_progress) context.progress.done = context.progress.total.load();
        return tree;
    }

    Span<const Row> rows_of(NodeId leaf) { return {store_.sample(offsets_[leaf], sizes_[leaf]).rows, sizes_[leaf]}; }

    bool reports_progress = false;

  private:
    struct alignas(cache_line) Worker {
        Worker(const Problem& problem, Lists& lists) : expander(problem, lists) {}

        Expander expander;
        Draft draft;
    };

    // A node that has been searched, and the piece or the draft's node that it is to be.
    struct Pending {
        NodePtr node;
        Index place;
    };

    Worker& worker(int number) {
        if (!workers_[number]) workers_[number] = std::make_unique<Worker>(problem_, lists_);
        return *workers_[number];
    }

    Index columns_a_node() const { return std::min(problem_.options.max_features, problem_.ranks->x.cols()); }

    // The leaves' rows lie in either half of the store. In one half, those of any node are contiguous.
    Tree prune(const Tree& grown) {
        Tree pruned = prune_by_cost(grown.view(), problem_.ranks->x.cols(), problem_.options.ccp_alpha);
        if (problem_.options.share_missing) return pruned;
        Row* rows = store_.sample(0, 0).rows;
        for (Index id = 0; id < grown.nodes.size(); ++id) {
            const Index offset = offsets_[id], position = store_.position(offset);
            if (grown.nodes[id].is_leaf() && offset != position)
                std::copy_n(rows + offset, grown.nodes[id].rows, rows + position);
        }
        offsets_[0] = 0;
        for (Index id = 0; id < pruned.nodes.size(); ++id) {
            const TreeNode& node = pruned.nodes[id];
            if (node.is_leaf()) {
                std::sort(rows + offsets_[id], rows + offsets_[id] + node.rows);
            } else {
                offsets_[node.left] = offsets_[id];
                offsets_[node.right] = offsets_[id] + pruned.nodes[node.left].rows;
            }
        }
        return pruned;
    }

    // Searches the children of some families, whose columns are cut into parts in proportion to their rows.
    void examine_together(Context& context, Span<Family> families) {
        struct Task {
            Index family, part, parts;
        };
        const auto rows_of = [](const Family& family) {
            return (family.parent ? family.parent : family.children[0])->sample.size;
        };
        const Index threads = context.threads(), columns = columns_a_node();
        const Index most_parts = std::max(std::min(threads, columns), columns / columns_at_once);
        Index rows = 0;
        for (const Family& family : families) rows += rows_of(family);
        std::vector<Task> tasks;
        for (Index f = 0; f < families.size(); ++f) {
            const Index wanted = threads == 1 ? 1 : ceil_div(parts_a_thread * threads * rows_of(families[f]), rows);
            const Index parts = std::min({wanted, most_parts, 1 + rows_of(families[f]) * columns / least_shared_work});
            for (Index part = 0; part < parts; ++part) tasks.push_back({f, part, parts});
        }

        std::vector<Finds> finds(tasks.size());
        parallel_for(context, static_cast<Index>(tasks.size()), [&](Index t, int number) {
            Split* found = finds[t].of_child;
            const Task& task = tasks[t];
            worker(number).expander.examine(context, families[task.family], task.part, task.parts, found[0], found[1]);
        });
        for (std::size_t t = 0; t < tasks.size(); ++t) {
            for (const int side : {0, 1}) {
                Split& found = finds[t].of_child[side];
                if (!found.found()) continue;
                Split& best = families[tasks[t].family].children[side]->split;
                if (best.loses_to(found.score, found.turn)) best = std::move(found);
            }
        }
        for (Family& family : families) worker(0).expander.conclude(context, family);
    }

    // Breadth first, as in SLIQ, while nodes are large. Each smaller one is then finished by one
    // thread, depth first, which keeps its rows in that thread's cache.
    std::vector<Piece> grow_by_levels(Context& context, NodePtr root) {
        const Index rows = root->sample.size, threads = context.threads();
        const Index most_subtree_rows =
            threads == 1 ? rows : std::max(rows / (subtrees_a_thread * threads), least_shared_work / columns_a_node());
        std::vector<Piece> pieces(1);
        std::vector<Pending> level, subtrees;
        const auto schedule = [&](Pending pending) {
            const bool is_large = pending.node->split.found() && pending.node->sample.size > most_subtree_rows;
            (is_large ? level : subtrees).push_back(std::move(pending));
        };
        const auto larger_first = [](const Pending& a, const Pending& b) {
            return a.node->sample.size > b.node->sample.size;
        };

        for (schedule({std::move(root), 0}); !level.empty();) {
            std::sort(level.begin(), level.end(), larger_first);
            std::vector<Pending> parents = std::exchange(level, {});
            std::vector<Family> families(parents.size());
            parallel_for(context, static_cast<Index>(parents.size()), [&](Index f, int number) {
                families[f].parent = std::move(parents[f].node);
                worker(number).expander.begin(context, families[f]);
            });
            examine_together(context, families);
            for (std::size_t f = 0; f < families.size(); ++f) {
                const Index first_subset = top_.subsets_size(), left = static_cast<Index>(pieces.size());
                const NodeId node = top_.add(problem_, *families[f].parent);
                top_.set_test(node, families[f].test);
                pieces[parents[f].place] = {
                    &top_, {node, node + 1}, {first_subset, top_.subsets_size()}, left, left + 1};
                pieces.resize(pieces.size() + 2);
                for (const int side : {0, 1}) schedule({std::move(families[f].children[side]), left + side});
                worker(0).expander.recycle(std::move(families[f].parent));
            }
        }

        std::sort(subtrees.begin(), subtrees.end(), larger_first);
        parallel_for(context, static_cast<Index>(subtrees.size()), [&](Index s, int number) {
            pieces[subtrees[s].place] = grow_subtree(context, worker(number), std::move(subtrees[s].node));
        });
        return pieces;
    }

    Piece grow_subtree(Context& context, Worker& own, NodePtr root) {
        Draft& draft = own.draft;
        const Index first_node = draft.size(), first_subset = draft.subsets_size();
        std::vector<Pending> stack;  // with the parent's place, if a right child
        stack.push_back({std::move(root), none});
        Family family;
        for (Index finished_rows = 0; !stack.empty();) {
            family.parent = std::move(stack.back().node);
            const NodeId node = draft.add(problem_, *family.parent);
            if (stack.back().place != none) draft.nodes[stack.back().place].right = node;
            stack.pop_back();
            if (family.parent->split.found()) {
                own.expander.begin(context, family);
                own.expander.examine(context, family, 0, 1, family.children[0]->split, family.children[1]->split);
                own.expander.conclude(context, family);
                draft.set_test(node, family.test);
                draft.nodes[node].left = node + 1;
                stack.push_back({std::move(family.children[1]), node});
                stack.push_back({std::move(family.children[0]), none});
            } else if (reports_progress &&
                       ((finished_rows += family.parent->sample.size) > rows_a_report || stack.empty())) {
                context.progress.done += std::exchange(finished_rows, 0);
            }
            own.expander.recycle(std::move(family.parent));
        }
        return {&draft, {first_node, draft.size()}, {first_subset, draft.subsets_size()}};
    }

    // Expansion k makes nodes 2k + 1 and 2k + 2. Of leaves with equal gains, the oldest goes first.
    std::vector<Piece> grow_best_first(Context& context, NodePtr root) {
        std::vector<NodePtr> leaves;
        std::priority_queue<std::pair<double, NodeId>> queue;  // of gains, and negated numbers
        const auto add = [&](NodePtr node) {
            const NodeId id = top_.add(problem_, *node);
            leaves.emplace_back();
            if (node->split.found()) {
                queue.emplace(Scorer(problem_, *node).gain(node->split.score), -id);
                leaves[id] = std::move(node);
            } else {
                if (reports_progress) context.progress.done += node->sample.size;
                worker(0).expander.recycle(std::move(node));
            }
            return id;
        };
        add(std::move(root));
        Family family;
        for (Index count = 1; count < problem_.options.max_leaf_nodes && !queue.empty(); ++count) {
            const NodeId node = -queue.top().second;
            queue.pop();
            family.parent = std::move(leaves[node]);
            worker(0).expander.begin(context, family);
            examine_together(context, {&family, 1});
            top_.set_test(node, family.test);
            const NodeId left = add(std::move(family.children[0])), right = add(std::move(family.children[1]));
            top_.nodes[node].left = left;
            top_.nodes[node].right = right;
            worker(0).expander.recycle(std::move(family.parent));
        }
        return {{&top_, {0, top_.size()}, {0, top_.subsets_size()}}};
    }

    Problem problem_;
    SampleStore store_;
    Lists lists_;
    std::vector<std::unique_ptr<Worker>> workers_;
    Draft top_;  // the nodes that threads expanded together
    Buffer<std::uint32_t> offsets_;
    Buffer<std::int32_t> sizes_;
};

Grower::Grower(const Ranks& ranks, const GrowthOptions& options)
    : schedule_(std::make_unique<Schedule>(ranks, options, Buffer<Entry>())) {}
Grower::Grower(Grower&&) noexcept = default;
Grower::~Grower() = default;

Tree Grower::grow(Context& context, const Targets& targets, std::uint64_t seed) {
    return schedule_->grow(context, targets, seed);
}

Span<const Row> Grower::rows_of(NodeId leaf) const { return schedule_->rows_of(leaf); }

// Ranks serve every node, but a tree that draws few of many columns never looks at most of them.
RankOptions ranking_for(const Matrix& x, Span<const bool> categorical, const GrowthOptions& options, double passes) {
    const Index depth = std::min<Index>(options.max_depth, bit_width(std::min(x.rows(), options.max_leaf_nodes)));
    const double columns_read = passes * static_cast<double>(std::min(options.max_features, x.cols()) * depth);
    RankOptions ranking;
    ranking.categorical = categorical;
    ranking.keep_lists = options.max_features >= x.cols() && !options.random_cuts;
    ranking.spare_numbers = (options.random_cuts && !x.is_sparse()) ||
                            cost_of_sorting_afresh * columns_read <= static_cast<double>(x.cols());
    return ranking;
}

Tree grow_tree(Context& context, const Matrix& x, Span<const bool> categorical, const Targets& targets,
               const GrowthOptions& options, std::uint64_t seed) {
    Ranks ranks = rank_columns(context, x, ranking_for(x, categorical, options));
    Grower::Schedule schedule(ranks, options, std::move(ranks.lists));
    schedule.reports_progress = true;
    return schedule.grow(context, targets, seed);
}

}  // namespace brisk::tree
