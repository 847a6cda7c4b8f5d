// Searching a k-d tree, depth first and nearest box first.
//
// A box's key is summed in the same order as a row's, from terms that are no greater. Rounding is
// monotonic, so it never exceeds the key of a row inside, and pruning is exact even among ties.
// The key is the squared Euclidean distance, or any other distance itself.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/parallel.hpp"
#include "neighbors/kd_tree.hpp"
#include "neighbors/space.hpp"

namespace brisk::neighbors {
namespace {

constexpr Index fan = TreeLayout::fan, vectors = fan / lanes<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

// The squares of differences up to this are in range, and a tree's own extent is far less.
constexpr double greatest_squared = 0x1p480;

// Queries enough to repay a task. They take half a microsecond or more each.
constexpr Index least_task_queries = 20;

// A row, or the best that a box could hold.
struct Candidate {
    double key, row;

    bool operator<(const Candidate& other) const { return key != other.key ? key < other.key : row < other.row; }
};

// One thread's search.
class TreeSearch {
  public:
    TreeSearch(Span<const double> tree, Index rows, Index cols, const Request& request)
        : tree_(tree), layout_(rows, cols), last_row_(static_cast<double>(rows - 1)), request_(request), query_(cols),
          corners_(cols * fan), best_(request.by_radius() ? 1 : request.k) {}

    void find_nearest(const Matrix& queries, Index query) {
        start(queries, query);
        best_.fill({infinity, infinity});
        open(layout_.top(), 0);
    }

    // What `find_nearest` found, in order.
    Span<const Match> nearest() {
        matches_.resize(best_.size());
        std::transform(best_.begin(), best_.end(), matches_.begin(), [&](Candidate row) { return match(row); });
        sort_(matches_);
        return matches_;
    }

    void find_within(const Matrix& queries, Index query, Selection& selection) {
        start(queries, query);
        const double radius = selection.limit();
        best_[0] = {squared_ ? radius * radius * (1 + 0x1p-50) : radius, infinity};
        within_ = &selection;
        open(layout_.top(), 0);
    }

    Index opened() const { return opened_; }

  private:
    void start(const Matrix& queries, Index query) {
        copy_rows(queries, Range{query, query + 1}, row_major(query_.data(), 1, query_.size()));
        excluded_ = request_.self == Self::excluded ? static_cast<double>(query) : -1;
        formula_ = request_;
        // For a far query, Minkowski's formula gives the same distances without squaring them.
        for (Index j = 0; request_.metric == Metric::euclidean && j < query_.size(); ++j) {
            if (std::abs(query_[j] - tree_[layout_.lows + j * fan]) > greatest_squared) formula_ = {Metric::minkowski};
        }
        squared_ = formula_.metric == Metric::euclidean;
    }

    // The row number may come from a loaded model.
    Match match(Candidate row) const {
        const double number = row.row > 0 ? std::min(row.row, last_row_) : 0;
        const double distance = squared_ ? std::sqrt(row.key) : row.key;
        return {distance, static_cast<std::int32_t>(number)};
    }

    // Writes a key for each member of a block, from its point(query's coordinate, offset of a vector in the lines).
    template <class Point>
    void measure(double* keys, Point point) {
        if (!has_bounds(formula_.metric)) {
            for (Index at = 0; at < corners_.size(); at += lanes<double>) {
                store(&corners_[at], point(Batch<double>(query_[at / fan]), at));
            }
            return measure_group(formula_, query_, corners_.data(), best_[0].key, keys);
        }
        Batch<double> sums[vectors];
        std::fill_n(sums, vectors, Batch<double>(0));
        for (Index j = 0; j < query_.size(); ++j) {
            for (Index v = 0; v < vectors; ++v) {
                const Batch<double> q(query_[j]), term = q - point(q, j * fan + v * lanes<double>);
                sums[v] = squared_ ? fma(term, term, sums[v]) : sums[v] + abs(term);
            }
        }
        for (Index v = 0; v < vectors; ++v) store(keys + v * lanes<double>, sums[v]);
    }

    // A bit for each member whose key is no worse than the worst of the best.
    std::uint64_t within_limit(const double* keys) const {
        const Batch<double> limit(best_[0].key);
        std::uint64_t bits = 0;
        for (Index i = 0; i < fan; i += lanes<double>) bits |= (load(keys + i) <= limit).mask() << i;
        return bits;
    }

    void open(Index level, Index block) {
        ++opened_;
        const double* rows = &tree_[layout_.start(level, block)];
        const double *lows = rows + layout_.lows, *highs = rows + layout_.highs(level);
        std::uint64_t left = (std::uint64_t{1} << layout_.members(level, block)) - 1;
        double keys[fan];
        if (level == 0) {
            measure(keys, [&](auto, Index at) { return load(lows + at); });
            for (left &= within_limit(keys); left != 0; left &= left - 1) {
                const Candidate row{keys[lowest_bit(left)], rows[lowest_bit(left)]};
                if (within_ != nullptr) {
                    const Match inside = match(row);
                    within_->offer(inside.row, inside.distance);
                } else if (row < best_[0] && row.row != excluded_) {
                    replace_worst(row);
                }
            }
            return;
        }
        measure(keys, [&](auto q, Index at) { return min(max(q, load(lows + at)), load(highs + at)); });
        while ((left &= within_limit(keys)) != 0) {
            const int i = least_of(keys, left);
            left ^= std::uint64_t{1} << i;
            if (Candidate{keys[i], rows[i]} < best_[0]) open(level - 1, block * fan + i);
        }
    }

    static int least_of(const double* keys, std::uint64_t members) {
        int least = lowest_bit(members);
        for (double key = keys[least]; (members &= members - 1) != 0;) {
            const int i = lowest_bit(members);
            least = keys[i] < key ? i : least;
            key = std::min(key, keys[i]);
        }
        return least;
    }

    void replace_worst(Candidate row) {
        Index hole = 0;
        for (Index child = 1; child < best_.size(); child = 2 * hole + 1) {
            child += child + 1 < best_.size() && best_[child] < best_[child + 1];
            if (!(row < best_[child])) break;
            best_[hole] = best_[child];
            hole = child;
        }
        best_[hole] = row;
    }

    Span<const double> tree_;
    TreeLayout layout_;
    double last_row_;
    Request request_;
    Request formula_;  // how the present query is measured
    bool squared_ = false;
    Buffer<double> query_;
    Buffer<double> corners_;  // the members' nearest points, as a group
    double excluded_ = -1;
    Buffer<Candidate> best_;       // a heap, with the worst first; by radius, just the limit
    Selection* within_ = nullptr;  // by radius, where rows go instead
    std::vector<Match> matches_;
    MatchSorter sort_;
    Index opened_ = 0;
};

}  // namespace

Neighbors search_tree(Context& context, Span<const double> tree, Index rows, const Matrix& queries,
                      const Request& request) {
    require(suits_tree(request.metric), "A k-d tree cannot search by this metric.");
    require(tree.size() == TreeLayout(rows, queries.cols()).size(), "The model's tree does not fit ", rows, " rows of ",
            queries.cols(), " columns.");
    require_finite(context, queries);
    PerWorker<TreeSearch> searches(context, [&] { return TreeSearch(tree, rows, queries.cols(), request); });
    if (request.by_radius()) {
        const Tiles tiles(queries.rows(), rows, least_task_queries);
        return select_in_tiles(context, tiles, request, [&](Range block, Range, Selection* selections, int worker) {
            for (Index q = 0; q < block.size(); ++q)
                searches[worker].find_within(queries, block.begin + q, selections[q]);
        });
    }
    Answer answer(context, queries.rows(), 1, request);
    parallel_for(context, Chunks(queries.rows(), least_task_queries), [&](Range chunk, int worker) {
        TreeSearch& search = searches[worker];
        for (Index query = chunk.begin; query < chunk.end; ++query) {
            context.check_interrupt();
            search.find_nearest(queries, query);
            answer.put(query, 0, search.nearest());
        }
    });
    return answer.finish();
}

double blocks_opened(Span<const double> tree, const Matrix& x, const Request& request) {
    TreeSearch search(tree, x.rows(), x.cols(), request);
    const std::vector<std::int32_t> sample = spread_rows(x.rows(), sample_rows);
    for (const Index row : sample) search.find_nearest(x, row);
    return static_cast<double>(search.opened()) / static_cast<double>(sample.size());
}

}  // namespace brisk::neighbors
