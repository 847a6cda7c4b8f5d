// The method is serial over rows. But one visit to a sparse row can serve a group of outputs in vector
// lanes, and the groups are independent tasks. A dense row fills the lanes itself, so there each output is a group.
#include "descent/dual.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <queue>
#include <vector>

#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "descent/dual_coefficients.hpp"
#include "descent/dual_passes.hpp"
#include "linalg/row_major_copy.hpp"

namespace brisk::descent {
namespace {

// A group's coefficients for one feature fill a cache line.
constexpr Index group_size = cache_line / sizeof(double);

// Milliseconds of work, which repay bringing a group's coefficients into another core's cache.
constexpr Index entries_a_turn = 2'000'000;

// The best move of one alpha, or of a vector of them.
template <class V>
struct Move {
    Move(LossKind loss, V alpha, V margin, V cost, double squared_length) {
        const bool squared = loss == LossKind::squared_hinge;
        const V zero(0), ridge = squared ? 0.5 / cost : zero, bound = squared ? V(infinity) : cost;
        const V gradient = margin - 1.0 + ridge * alpha;
        hold = xsimd::select(alpha == zero, gradient, xsimd::select(alpha == bound, -gradient, -xsimd::abs(gradient)));
        const V free = alpha - gradient * (1.0 / (squared_length + ridge));
        to = xsimd::select(hold < zero, xsimd::min(xsimd::max(free, zero), bound), alpha);
    }

    V hold, to;
};

// Those of a group of at most `Width` outputs, as `DualPasses` needs them.
template <Index Width>
class Alphas {
  public:
    Alphas(const Problem& problem, Span<const double> squared_lengths, Range outputs)
        : problem_(problem), squared_lengths_(squared_lengths), outputs_(outputs), w_(problem, outputs.size()),
          alphas_(problem.x.rows() * Width, 0.0) {}

    void prefetch_row(Index i) const {
        w_.prefetch_row(i);
        prefetch(&alphas_[i * Width]);
        prefetch(&squared_lengths_[i]);
        prefetch(&problem_.labels[i]);
    }

    double optimise_row(Index i) {
        double scores[Width] = {}, factors[Width];
        w_.score(i, scores);
        const Index label = problem_.labels[i], own = label - (problem_.outputs == 1 ? 1 : outputs_.begin);
        const double cost = problem_.weight(i) / problem_.l2;
        const double own_cost = problem_.own_class_factors.empty() ? cost : cost * problem_.own_class_factors[label];
        double* alphas = &alphas_[i * Width];
        double hold = infinity;
        if constexpr (Width == 1) {
            const double sign = own == 0 ? 1 : -1;
            const Move<double> move(problem_.loss, *alphas, sign * *scores, own == 0 ? own_cost : cost,
                                    squared_lengths_[i]);
            *factors = sign * (move.to - *alphas);
            *alphas = move.to;
            hold = move.hold;
        } else {
            using Values = Batch<double>;
            for (Index k = 0; k < Width; k += lanes<double>) {
                const auto is_own = lane_numbers<double>() == static_cast<double>(own - k);
                const auto present = lane_numbers<double>() < static_cast<double>(outputs_.size() - k);
                const Values alpha = load(alphas + k), sign = xsimd::select(is_own, Values(1), Values(-1));
                const Move<Values> move(problem_.loss, alpha, sign * load(scores + k),
                                        xsimd::select(is_own, Values(own_cost), Values(cost)), squared_lengths_[i]);
                const Values moved = xsimd::select(present, move.to, alpha);
                store(factors + k, sign * (moved - alpha));
                store(alphas + k, moved);
                hold = std::min(hold, xsimd::reduce_min(xsimd::select(present, move.hold, Values(infinity))));
            }
        }
        if (hold < 0) w_.add(factors);
        return hold;
    }

    double end_pass() { return w_.settle_intercepts(); }
    void write(Model model) { w_.write(model.row_slice(outputs_)); }

  private:
    const Problem& problem_;
    Span<const double> squared_lengths_;
    Range outputs_;
    DualCoefficients w_;
    Buffer<double> alphas_;
};

// The threads give the groups turns, so that three groups keep two threads busy to the end.
template <Index Width>
Outcome solve_groups(Context& context, const Problem& problem, Span<const double> squared_lengths,
                     const Stopping& stopping, std::uint64_t seed, Model model) {
    using Group = DualPasses<Alphas<Width>>;
    std::deque<Group> groups;
    std::queue<Group*> waiting;
    for (Index k = 0; k < problem.outputs; k += Width) {
        const Range outputs{k, std::min(k + Width, problem.outputs)};
        waiting.push(&groups.emplace_back(problem, Alphas<Width>(problem, squared_lengths, outputs), Random(seed, k)));
    }
    std::mutex mutex;
    const auto exchange = [&](Group* unfinished) {
        const std::lock_guard lock(mutex);
        if (unfinished) waiting.push(unfinished);
        Group* next = waiting.empty() ? nullptr : waiting.front();
        if (next) waiting.pop();
        return next;
    };
    const Index visits_a_turn = 1 + entries_a_turn / (1 + problem.x.stored() / problem.x.rows());
    parallel_for(context, static_cast<Index>(groups.size()), [&](Index, int) {
        for (Group* group = exchange(nullptr); group;) {
            const bool unfinished = group->advance(context, stopping, visits_a_turn);
            group = exchange(unfinished ? group : nullptr);
        }
    });
    std::vector<Outcome> outcomes;
    for (Group& group : groups) {
        group.write(model);
        outcomes.push_back(group.outcome(stopping));
    }
    return worst_of(outcomes);
}

}  // namespace

Outcome minimise_dual(Context& context, const Problem& given, const Stopping& stopping, std::uint64_t seed,
                      Model model) {
    check_machine(given, model);
    const OwnedMatrix rows = row_major_if_small(context, given.x);
    Problem problem = given;
    problem.x = rows.view;
    const Buffer<double> lengths = squared_row_lengths(context, problem);
    const auto solve = problem.outputs > 1 && problem.x.is_sparse() ? solve_groups<group_size> : solve_groups<1>;
    return solve(context, problem, lengths, stopping, seed, model);
}

}  // namespace brisk::descent
