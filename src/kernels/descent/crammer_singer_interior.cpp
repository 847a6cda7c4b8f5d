// Each class of a row has a pull, which is its share over C_i, and a surplus, which is how far its
// loss is below a bound on the row's worst. Newton's method drives all their products to 0 together.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "descent/crammer_singer.hpp"
#include "descent/design.hpp"
#include "descent/interior_point.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"
#include "linalg/moments.hpp"

namespace brisk::descent {
namespace {

// For one class of one row.
struct Variables {
    double pull, surplus;

    double product() const { return pull * surplus; }
    double compliance() const { return pull / surplus; }
    Variables moved(double length, Variables by) const {
        return {pull + length * by.pull, surplus + length * by.surplus};
    }
};

class Solver {
  public:
    Solver(Context& context, const Problem& problem)
        : context_(context), problem_(problem), classes_(problem.outputs), design_(context, problem, {}),
          w_(design_.size(), 0.0), w_change_(design_.size()), unused_(design_.size()), at_(problem.x.rows() * classes_),
          changes_(at_.size()) {
        for (Index i = 0; i < problem.x.rows(); ++i) {
            std::fill_n(&at_[i * classes_], classes_, Variables{1 / static_cast<double>(classes_), 1});
            at_[i * classes_ + problem.labels[i]].surplus = 2;
        }
    }

    Outcome solve(const Stopping& stopping, Model model) {
        Outcome outcome;
        while (outcome.iterations < stopping.max_iterations) {
            const double products = sum_costs([&](Index v) { return at_[v].product(); });
            double objective = dot(context_, w_, w_) / 2;
            for (Index i = 0; i < problem_.x.rows(); ++i)
                objective += cost(i) * at_[i * classes_ + problem_.labels[i]].surplus;
            outcome.converged =
                is_near_optimum(products, objective, stopping.tolerance, [&] { return products + imbalance(); });
            if (outcome.converged || !(products > least_products * objective) || !step(products)) break;
            context_.progress.done = ++outcome.iterations;
        }
        design_.write_model(w_, model);
        return outcome;
    }

  private:
    // Mehrotra's predictor and corrector. Returns false, and moves nothing, if rounding error has spoilt them.
    bool step(double products) {
        const Buffer<double> system = factor_system();
        changes_.fill({0, 0});
        const double reach = std::min(find_changes(system, 0), 1.0);
        const double left = sum_costs([&](Index v) { return at_[v].moved(reach, changes_[v]).product(); });
        const double target = std::pow(left / products, 3) * products / sum_costs([](Index) { return 1.0; });

        const double length = std::min(boldness * find_changes(system, target), 1.0);
        if (!(length > 0) || !std::isfinite(dot(context_, w_change_, w_change_))) return false;
        add_scaled(context_, w_, length, w_change_, w_);
        for_each_element(context_, at_.size(), [&](Index v) { at_[v] = at_[v].moved(length, changes_[v]); });
        return true;
    }

    // The matrix is I + the sum over pairs of classes of a Gram matrix that resists their moving apart.
    Buffer<double> factor_system() const {
        const Index n = problem_.x.rows(), d = design_.cols(), size = classes_ * d;
        Buffer<double> elements(size * size, 0.0), factors(n);
        const Dense<double> system = row_major(elements.data(), size, size);
        for (Index i = 0; i < n; ++i) {
            double total = 0;
            for (Index k = 0; k < classes_; ++k) total += at_[i * classes_ + k].compliance();
            factors[i] = cost(i) / total;
        }
        std::vector<std::pair<Index, Index>> pairs;
        for (Index a = 0; a < classes_; ++a) {
            for (Index b = 0; b < a; ++b) pairs.emplace_back(a, b);
        }
        parallel_for(context_, static_cast<Index>(pairs.size()), [&](Index pair, int) {
            const auto [a, b] = pairs[pair];
            Buffer<double> weights(n);
            for (Index i = 0; i < n; ++i) {
                weights[i] = factors[i] * at_[i * classes_ + a].compliance() * at_[i * classes_ + b].compliance();
            }
            const Buffer<double> block =
                gram(context_, BorderedRows{problem_.x, {}, {}, problem_.constant, {}, weights});
            for (Index r = 0; r < d; ++r) {
                for (Index c = 0; c < d; ++c) system(a * d + r, b * d + c) = -block[r * d + c];
            }
        });
        for (const auto& [a, b] : pairs) {
            for (Index r = 0; r < d; ++r) {
                for (Index c = 0; c <= r; ++c) {
                    system(a * d + r, a * d + c) -= system(a * d + r, b * d + c);
                    system(b * d + r, b * d + c) -= system(a * d + r, b * d + c);
                }
            }
        }
        for (Index j = 0; j < size; ++j) system(j, j) += 1;
        factor_cholesky(context_, system);
        return elements;
    }

    // Solves Newton's equations, and returns the length of step at which a variable would reach 0.
    double find_changes(ConstVector system, double target) {
        find_residual([&](Index i, double* pulls) {
            std::fill_n(pulls, classes_, 0.0);
            respond(i, pulls, target,
                    [&](Index k, Variables change) { pulls[k] = at_[i * classes_ + k].pull + change.pull; });
        });
        const Index d = design_.cols();
        Buffer<double> by_class(classes_ * d);
        const Dense<double> change = design_.as_matrix(w_change_.data(), d),
                            flat = row_major(by_class.data(), classes_, d);
        copy_rows(change.transposed(), Range{0, classes_}, flat);
        solve_cholesky(row_major(system.data(), by_class.size(), by_class.size()), by_class);
        copy_rows(flat.transposed(), Range{0, d}, change);

        sweep(w_change_, unused_, [&](Index i, double* score_changes) {
            respond(i, score_changes, target, [&](Index k, Variables by) { changes_[i * classes_ + k] = by; });
        });
        double fall = 0;
        for (Index v = 0; v < at_.size(); ++v) {
            fall = std::max({fall, -changes_[v].pull / at_[v].pull, -changes_[v].surplus / at_[v].surplus});
        }
        return 1 / fall;
    }

    // Calls use(class, change) with the changes of row i that follow from those of its scores, keep the
    // sum of its pulls, and aim each product at `target`. `changes_` gives the second-order terms.
    template <class Use>
    void respond(Index i, const double* score_changes, double target, Use use) const {
        const Variables *at = &at_[i * classes_], *earlier = &changes_[i * classes_];
        const auto drift = [&](Index k) { return (target - earlier[k].product()) / at[k].surplus - at[k].pull; };
        // One compliance may dwarf the rest, and would magnify the rounding of its own score.
        const auto by_surplus = [](Variables a, Variables b) { return a.surplus < b.surplus; };
        const double origin = score_changes[std::min_element(at, at + classes_, by_surplus) - at];
        double sum = 0, total = 0;
        for (Index k = 0; k < classes_; ++k) {
            sum += drift(k) + at[k].compliance() * (score_changes[k] - origin);
            total += at[k].compliance();
        }
        for (Index k = 0; k < classes_; ++k) {
            const double surplus = sum / total - (score_changes[k] - origin);
            use(k, Variables{drift(k) - at[k].compliance() * surplus, surplus});
        }
    }

    // Sets `w_change_` to the coefficients that some pulls make, less `w_`. write(i, pulls) gives a row's.
    template <class Write>
    void find_residual(Write write) {
        sweep(w_, w_change_, [&](Index i, double* pulls) {
            write(i, pulls);
            const Index own = problem_.labels[i];
            pulls[own] = 0;
            pulls[own] = -std::accumulate(pulls, pulls + classes_, 0.0);
            for (Index k = 0; k < classes_; ++k) pulls[k] *= -cost(i);
        });
        add_scaled(context_, w_change_, -1, w_, w_change_);
    }

    // What the duality gap holds besides the products.
    double imbalance() {
        find_residual([&](Index i, double* pulls) {
            for (Index k = 0; k < classes_; ++k) pulls[k] = at_[i * classes_ + k].pull;
        });
        return dot(context_, w_change_, w_change_) / 2;
    }

    // Sets `total` to the sum of a_i times what body(i, scores) leaves in the scores of row i under `v`.
    template <class Body>
    void sweep(ConstVector v, Vector total, Body body) {
        const RowStep step = [&](Range rows, double* scores) {
            for (Index i = rows.begin; i < rows.end; ++i, scores += design_.stride()) body(i, scores);
            return 0.0;
        };
        design_.sweep(v, step, total);
    }

    // The sum of C_i term(v), over the positions v of all classes of all rows i.
    template <class Term>
    double sum_costs(Term term) const {
        return parallel_sum(context_, Chunks(problem_.x.rows(), grain_for(static_cast<double>(classes_))),
                            [&](Range rows, int) {
                                double sum = 0;
                                for (Index i = rows.begin; i < rows.end; ++i) {
                                    const double factor = cost(i);
                                    for (Index k = 0; k < classes_; ++k) sum += factor * term(i * classes_ + k);
                                }
                                return sum;
                            });
    }

    double cost(Index i) const { return problem_.weight(i) / problem_.l2; }

    Context& context_;
    const Problem& problem_;
    Index classes_;
    Design design_;
    Buffer<double> w_, w_change_, unused_;
    Buffer<Variables> at_, changes_;
};

}  // namespace

Outcome minimise_joint_interior(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    check_machine(problem, model);
    // This rejects values that are not finite, or whose squares are not.
    column_moments(context, problem.x, problem.weights);
    return Solver(context, problem).solve(stopping, model);
}

}  // namespace brisk::descent
