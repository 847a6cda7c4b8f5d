#include "svm/solver.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/simd.hpp"
#include "svm/working_set.hpp"

namespace brisk::svm {
namespace {

// The square of a working set fits the second-level cache. A larger set needs fewer rounds, but it
// must stay small beside the problem, and smaller still where each kernel value is costly.
Index working_set_size(Index variables, bool is_costly) { return (variables < 4096 ? 256 : 512) / (is_costly ? 2 : 1); }

// A problem this small is one working set, since its square costs less than a few rounds would.
constexpr Index largest_square = 512;

// A row is worth caching if points have this many values; shorter ones are computed as fast as read.
constexpr double costly_nonzeros = 48;

// A cache that holds less than this share of the rows is rarely hit.
constexpr double least_cached_share = 0.125;

// Shrinking waits until no more than this share is active, so that all its levels together stay small.
constexpr double most_active_share = 0.5;

// A working set is solved only until the gap has fallen by this factor, since the others will shift it.
constexpr double round_reduction = 0.1;

// The same for the active variables, while the idle ones are set aside.
constexpr double shrunk_reduction = 0.1;

// The same for a whole problem, as the inner level's own residuals drift by rounding.
constexpr double square_reduction = 1e-4;

// More steps than this for each member mean that a working set is ill-conditioned and zigzagging.
constexpr Index steps_a_member = 8;
constexpr Index least_members = 64;  // counted as such, since a round has fixed costs

// A Newton step on all free variables waits until the rounds have taken about as long as its
// factorisation will: this many steps for each element of its matrix.
constexpr double leap_wait_an_element = 0.05;

// After one, the rounds also get as much time as it took. With their kernel values, steps cost this many times more.
constexpr Index leap_cost_a_wait = 4;

// A working set is solved this far past the goal, so that the next look at the gap finds it met.
constexpr double inner_margin = 0.75;

// Residuals stay within this many standard deviations of rounding, even where rows repeat.
constexpr double noise_deviations = 6;

double square(double x) { return x * x; }

// A Newton step on all the free variables. Returns its cost in steps.
Index leap(Context& context, KernelMatrix<double>& matrix, Dual& dual, Moves& moves) {
    FreeProblem problem;
    problem.precision = std::numeric_limits<double>::epsilon();
    problem.epsilon = dual.epsilon;
    std::vector<Variable> moved = dual.variables;
    std::vector<std::int32_t> points;
    for (Index i = 0; i < dual.size(); ++i) {
        if (!moved[i].is_free()) continue;
        problem.variables.push_back(&moved[i]);
        problem.rises.push_back(dual.rise(i));
        points.push_back(dual.points[i]);
    }
    problem.kernel.resize(points.size() * points.size());
    std::vector<double*> rows;
    for (std::size_t k = 0; k < points.size(); ++k) rows.push_back(&problem.kernel[k * points.size()]);
    matrix.write_rows(points, points, rows);

    const Index cost = descend_by_newton(context, std::move(problem));
    moves.clear();
    for (Index i = 0; i < dual.size(); ++i) moves.make(dual, i, moved[i].beta);
    return cost;
}

}  // namespace

template <class T>
Solver<T>::Solver(Context& context, const Points<T>& points, const SolverOptions& options, int sharers)
    : context_(context), options_(options), points_(points),
      is_costly_(points.layout().nonzeros >= costly_nonzeros && points.kernel().kind != KernelKind::linear),
      matrix_(context, points), cache_(context, matrix_, options.cache_bytes / sharers) {}

template <class T>
void Solver<T>::solve(Dual& dual, Effort& effort) {
    variance_ = 0;
    for (Index i = 0; i < dual.size(); ++i) {
        if (const double beta = dual.variables[i].beta; beta != 0)
            variance_ += square(beta * points_.rounding(dual.points[i]));
    }
    leap_wait_begins_ = effort.steps;
    descend(dual, effort, 0);
}

template <class T>
double Solver<T>::noise() const {
    return noise_deviations * std::sqrt(std::max(variance_, 0.0));
}

template <class T>
void Solver<T>::subtract_decisions(const Dual& dual, Ids targets, Span<double> out) {
    moves_.clear();
    for (Index i = 0; i < dual.size(); ++i) moves_.add(dual, i, dual.variables[i].beta);
    matrix_.subtract_product(moves_.points, moves_.changes, targets, out);
}

// Leaves room for the noise at both ends of the gap if it can, and never chases the noise itself.
// Float32 need not try hard, since float64 can take over.
template <class T>
double Solver<T>::goal() const {
    const double least = std::is_same_v<T, float> ? options_.tolerance / 2 : 0;
    return std::max({options_.tolerance - 2 * noise(), least, noise() / noise_deviations});
}

template <class T>
auto Solver<T>::source_for(Index size) const -> Source {
    if (size <= largest_square) return Source::square;
    const bool enough_fits = least_cached_share * square(static_cast<double>(size)) * sizeof(T) <= options_.cache_bytes;
    return is_costly_ && enough_fits ? Source::cache : Source::computed;
}

template <class T>
bool Solver<T>::is_worth_shrinking(const Dual& dual, Extremes extremes, Index steps_here) const {
    if (!options_.shrinking || dual.size() <= 2 * lanes<T>) return false;
    // Shrinking discards the kernel values at hand, which only a long solve makes up for.
    if (source_for(dual.size()) != Source::computed && steps_here < steps_a_member * dual.size()) return false;
    return static_cast<double>(count_active(dual, extremes)) <= most_active_share * static_cast<double>(dual.size());
}

// Runs rounds until the gap is within `enough` or the goal. Returns false if they stop short of that.
template <class T>
bool Solver<T>::descend(Dual& dual, Effort& effort, double enough) {
    const Source source = source_for(dual.size());
    const Index first_step = effort.steps;
    WorkingSet working_set(working_set_size(dual.size(), source == Source::cache));
    const std::vector<std::int32_t> everyone = count_up_to(source == Source::square ? dual.size() : 0);

    for (bool values_at_hand = false;;) {
        const Extremes extremes = find_extremes(dual);
        const double gap = extremes.gap(), target = std::max(enough, goal());
        if (gap <= target) return true;
        if (effort.steps_left() <= 0 || !std::isfinite(gap)) return false;
        context_.check_interrupt();
        if (effort.progress != nullptr) {
            effort.progress->done = effort.steps;
            effort.progress->cost = gap;
        }

        if (is_worth_shrinking(dual, extremes, effort.steps - first_step)) {
            if (!descend_on_active(dual, effort, extremes, std::max(enough, shrunk_reduction * gap))) return false;
            values_at_hand = false;
            continue;
        }
        // Only by the float64 stage do few free variables meet a limit, each at the cost of a pass over the matrix.
        if constexpr (std::is_same_v<T, double>) {
            if (source != Source::square && is_worth_leaping(dual, effort.steps - leap_wait_begins_)) {
                const Index cost = leap(context_, matrix_, dual, moves_);
                apply_moves(dual, Source::computed);
                effort.spend(cost);
                leap_wait_begins_ = effort.steps + cost / leap_cost_a_wait;
                continue;
            }
        }
        if (source == Source::cache && !values_at_hand) cache_.reset(dual.size());
        if (source != Source::square) working_set.renew(dual, extremes);
        const Ids members = source == Source::square ? Ids(everyone) : working_set.members();
        if (source != Source::square || !values_at_hand) write_square(dual, members, source);
        values_at_hand = true;

        const double reduction = source == Source::square ? square_reduction : round_reduction;
        smo_.begin(dual, members, square_, extremes);
        optimise_members(effort, std::max(inner_margin * target, reduction * gap));
        smo_.finish(dual, members, moves_);
        if (moves_.size() == 0) return false;
        apply_moves(dual, source);
    }
}

template <class T>
void Solver<T>::optimise_members(Effort& effort, double tolerance) {
    const Index patience = steps_a_member * std::max(square_.rows, least_members);
    const Index steps = smo_.run(tolerance, std::min(patience, effort.steps_left()));
    effort.spend(steps);
    if (steps == patience) effort.spend(descend_by_newton(context_, smo_.free_problem()));
}

// Working sets zigzag among thousands of free variables as pairs do within a set. Once that has gone
// on for long, a Newton step on all of them is quicker. It holds their kernel and its factor.
template <class T>
bool Solver<T>::is_worth_leaping(const Dual& dual, Index waited) const {
    if (waited < steps_a_member * dual.size()) return false;
    const auto count = std::count_if(dual.variables.begin(), dual.variables.end(), std::mem_fn(&Variable::is_free));
    const double elements = square(static_cast<double>(count));
    return count >= least_members && static_cast<double>(waited) >= leap_wait_an_element * elements &&
           2 * elements * sizeof(double) <= options_.cache_bytes;
}

// Shrinking (Joachims): solves the active variables as a problem of their own, which may shrink in
// its turn. The idle ones then see each variable's net change, however often it moved.
template <class T>
bool Solver<T>::descend_on_active(Dual& dual, Effort& effort, Extremes extremes, double enough) {
    Dual part;
    part.epsilon = dual.epsilon;
    std::vector<std::int32_t> active, idle, idle_points;
    for (std::int32_t i = 0; i < dual.size(); ++i) {
        if (dual.is_idle(i, extremes)) {
            idle.push_back(i);
            idle_points.push_back(dual.points[i]);
        } else {
            active.push_back(i);
            part.add(dual.points[i], dual.variables[i], dual.residuals[i]);
        }
    }
    const bool reached = descend(part, effort, enough);

    moves_.clear();
    for (Index k = 0; k < part.size(); ++k) {
        moves_.make(dual, active[k], part.variables[k].beta);
        dual.residuals[active[k]] = part.residuals[k];
    }
    std::vector<double> changes(idle.size());
    matrix_.subtract_product(moves_.points, moves_.changes, idle_points, changes);
    for (std::size_t k = 0; k < idle.size(); ++k) dual.residuals[idle[k]] += changes[k];
    return reached;
}

template <class T>
void Solver<T>::write_square(const Dual& dual, Ids members, Source source) {
    const Index size = members.size();
    square_ = square_room_.shaped(size, size);
    for (Index m = 0; m < size; ++m) store(square_.row(m) + padded<T>(size) - lanes<T>, Batch<T>(0));
    if (source == Source::cache) return cache_.write_square(dual, members, square_);
    std::vector<std::int32_t> points(size);
    for (Index m = 0; m < size; ++m) points[m] = dual.points[members[m]];
    matrix_.write_square(points, square_);
}

template <class T>
void Solver<T>::apply_moves(Dual& dual, Source source) {
    // A kernel value is always wrong by the same amount, so that error follows b. That of the sums adds up.
    for (Index k = 0; k < moves_.size(); ++k) {
        const double beta = dual.variables[moves_.variables[k]].beta, change = moves_.changes[k];
        const double sums = source == Source::computed ? square(change) / 4 : 0;
        variance_ += square(points_.rounding(moves_.points[k])) * (square(beta) - square(beta - change) + sums);
    }
    if (source == Source::computed)
        return matrix_.subtract_product(moves_.points, moves_.changes, dual.points, dual.residuals);
    if (source == Source::cache) return cache_.apply(moves_, dual);
    std::vector<const T*> rows;
    for (const Index i : moves_.variables) rows.push_back(square_.row(i));
    subtract_rows<T>(context_, rows, moves_.changes, dual.residuals);
}

template class Solver<float>;
template class Solver<double>;

}  // namespace brisk::svm
