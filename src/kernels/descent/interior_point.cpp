#include "descent/interior_point.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/parallel.hpp"
#include "core/simd.hpp"
#include "descent/design.hpp"
#include "descent/ridge_system.hpp"
#include "linalg/moments.hpp"

namespace brisk::descent {
namespace {

using Values = Batch<double>;
constexpr Index width = lanes<double>;

// The variables of a vector of rows, or changes to them.
struct Variables {
    Values pull, reserve, surplus, shortfall;

    Variables moved(double length, const Variables& by) const {
        return {pull + length * by.pull, reserve + length * by.reserve, surplus + length * by.surplus,
                shortfall + length * by.shortfall};
    }
    Values products() const { return pull * surplus + reserve * shortfall; }
};

// Newton's equations for those rows, with the surplus and the shortfall eliminated.
struct Equations {
    Variables at;
    Values surplus_drift, shortfall_drift;  // their changes if the pull were to stay as it is

    Values compliance() const { return at.pull * at.reserve / (at.pull * at.shortfall + at.reserve * at.surplus); }

    Values pull_change(Values margin_change) const {
        return compliance() * (surplus_drift - shortfall_drift - margin_change);
    }

    Variables changes(Values pull) const {
        return {pull, -pull, surplus_drift - at.surplus * pull / at.pull,
                shortfall_drift + at.shortfall * pull / at.reserve};
    }
};

enum Stage { predictor, corrector };

// A row of weight 0 has t = 0, so that it takes part with no effect.
class Solver {
  public:
    Solver(Context& context, const Problem& problem)
        : context_(context), problem_(problem), columns_(column_moments(context, problem.x, problem.weights)),
          design_(context, problem_, {}), w_(design_.size(), 0.0), w_change_(design_.size(), 0.0),
          unused_(design_.size()), signed_costs_(for_rows(0)), pulls_(for_rows(0.5)), reserves_(for_rows(0.5)),
          surpluses_(for_rows(1)), shortfalls_(for_rows(2)), pull_changes_{for_rows(0), for_rows(0)} {
        for (Index i = 0; i < problem.x.rows(); ++i) {
            signed_costs_[i] = problem.weight(i) / problem.l2 * (problem.labels[i] == 1 ? 1 : -1);
            total_cost_ += std::abs(signed_costs_[i]);
        }
    }

    Outcome solve(const Stopping& stopping, Model model) {
        Outcome outcome;
        while (outcome.iterations < stopping.max_iterations && !outcome.converged) {
            const double products = sum_costs([&](Index i) { return variables(i).products(); });
            const double objective = penalty(w_) + sum_costs([&](Index i) { return variables(i).shortfall; });
            outcome.converged = is_near_optimum(products, objective, stopping.tolerance, [&] { return duality_gap(); });
            if (outcome.converged || !(products > least_products * objective) || !step(products)) break;
            context_.progress.done = ++outcome.iterations;
        }
        design_.write_model(w_, model);
        return outcome;
    }

  private:
    // Returns false, and moves nothing, if rounding error has spoilt the step.
    bool step(double products) {
        const RidgeSystem system = newton_system();

        // The further the products could fall if they aimed straight at 0, the lower they are aimed.
        const double reach = std::min(find_changes(predictor, system), 1.0);
        const double left =
            sum_costs([&](Index i) { return variables(i).moved(reach, changes(predictor, i)).products(); });
        target_ = std::pow(left / products, 3) * products / (2 * total_cost_);

        const double length = std::min(boldness * find_changes(corrector, system), 1.0);
        if (!(length > 0) || !std::isfinite(penalty(w_change_))) return false;
        add_scaled(context_, w_, length, w_change_, w_);
        parallel_for(context_, row_chunks(), [&](Range rows, int) {
            for (Index i = rows.begin; i < rows.end; i += width) {
                const Variables next = variables(i).moved(length, changes(corrector, i));
                store(&pulls_[i], next.pull);
                store(&reserves_[i], next.reserve);
                store(&surpluses_[i], next.surplus);
                store(&shortfalls_[i], next.shortfall);
            }
        });
        return true;
    }

    // Its matrix is I + the sum of C_i compliance_i transpose(a_i) a_i.
    RidgeSystem newton_system() {
        Buffer<double>& weights = pull_changes_[corrector];  // not needed again until it is found anew
        parallel_for(context_, row_chunks(), [&](Range rows, int) {
            for (Index i = rows.begin; i < rows.end; i += width) {
                store(&weights[i], xsimd::abs(load(&signed_costs_[i])) * equations(predictor, i).compliance());
            }
        });
        return {context_, problem_, columns_.means, {weights.data(), problem_.x.rows()}};
    }

    // Solves Newton's equations, and returns the length of step at which a variable would reach 0.
    double find_changes(Stage stage, const RidgeSystem& system) {
        sweep(w_, w_change_, [&](Index i, Values) {
            const Equations rows = equations(stage, i);
            return rows.at.pull + rows.pull_change(Values(0));
        });
        add_scaled(context_, w_change_, -1, w_, w_change_);
        system.solve(w_change_);
        sweep(w_change_, unused_, [&](Index i, Values margin_change) {
            store(&pull_changes_[stage][i], equations(stage, i).pull_change(margin_change));
            return Values(0);
        });
        const Chunks chunks = row_chunks();
        std::vector<double> falls(chunks.size());
        parallel_for(context_, chunks.size(), [&](Index chunk, int) {
            Values fall(0);
            for (Index i = chunks[chunk].begin; i < chunks[chunk].end; i += width) {
                const Variables at = variables(i), by = changes(stage, i);
                fall = xsimd::max(fall, xsimd::max(-by.pull / at.pull, -by.reserve / at.reserve));
                fall = xsimd::max(fall, xsimd::max(-by.surplus / at.surplus, -by.shortfall / at.shortfall));
            }
            falls[chunk] = xsimd::reduce_max(fall);
        });
        return 1 / largest_magnitude(falls);
    }

    // Between the objective at w and the dual's at the pulls, both from the data afresh. It is a sum
    // over the rows, plus half the squared distance of w from what the pulls make it. Huge columns
    // fill that distance with rounding error. So it is taken for the centred columns, and no element
    // counts for more than it could cost in moving its coefficient by that coefficient's likely size.
    double duality_gap() {
        Buffer<double>& row_gaps = pull_changes_[predictor];
        sweep(w_, w_change_, [&](Index i, Values margin) {
            store(&row_gaps[i], xsimd::max(load(&reserves_[i]) * (1.0 - margin), load(&pulls_[i]) * (margin - 1.0)));
            return load(&pulls_[i]);
        });
        double gap = sum_costs([&](Index i) { return load(&row_gaps[i]); });
        const Index last = problem_.x.cols();
        const double imbalance = problem_.constant != 0 ? (w_change_[last] - w_[last]) / problem_.constant : 0;
        double mean_score = problem_.constant * w_[last];
        for (Index j = 0; j < last; ++j) {
            const double distance = std::abs(w_change_[j] - w_[j] - columns_.means[j] * imbalance);
            gap += distance * std::min(distance / 2, std::abs(w_[j]) + 1 / std::sqrt(columns_.variances[j]));
            mean_score += columns_.means[j] * w_[j];
        }
        return gap + std::abs(imbalance) * (1 + std::abs(mean_score));
    }

    Variables variables(Index i) const {
        return {load(&pulls_[i]), load(&reserves_[i]), load(&surpluses_[i]), load(&shortfalls_[i])};
    }

    // The corrector aims each product at the target, and allows for the predictor's second-order terms.
    Equations equations(Stage stage, Index i) const {
        const Variables at = variables(i);
        const Equations straight{at, -at.surplus, -at.shortfall};
        if (stage == predictor) return straight;
        const Variables by = straight.changes(load(&pull_changes_[predictor][i]));
        return {at, (target_ - by.pull * by.surplus) / at.pull - at.surplus,
                (target_ - by.reserve * by.shortfall) / at.reserve - at.shortfall};
    }

    Variables changes(Stage stage, Index i) const {
        return equations(stage, i).changes(load(&pull_changes_[stage][i]));
    }

    // Sets `total` to the sum of C_i t_i a_i body(i, t_i a_i . v).
    template <class Body>
    void sweep(ConstVector v, Vector total, Body body) {
        const RowStep step = [&](Range rows, double* scores) {
            for (Index i = rows.begin; i < rows.end; i += width, scores += width) {
                const Values cost = load(&signed_costs_[i]);
                const Values margin = xsimd::select(cost == 0.0, Values(0), xsimd::sign(cost) * load(scores));
                store(scores, cost * body(i, margin));
            }
            return 0.0;
        };
        design_.sweep(v, step, total);
    }

    // The sum of C_i term(i).
    template <class Term>
    double sum_costs(Term term) {
        return parallel_sum(context_, row_chunks(), [&](Range rows, int) {
            Values sum(0);
            for (Index i = rows.begin; i < rows.end; i += width) sum += xsimd::abs(load(&signed_costs_[i])) * term(i);
            return xsimd::reduce_add(sum);
        });
    }

    double penalty(ConstVector w) { return dot(context_, w, w) / 2; }
    Chunks row_chunks() const { return {problem_.x.rows(), grain_for(2), Chunks::default_most, width}; }
    Buffer<double> for_rows(double value) const { return Buffer<double>(padded<double>(problem_.x.rows()), value); }

    Context& context_;
    const Problem& problem_;
    const ColumnMoments columns_;
    Design design_;
    Buffer<double> w_, w_change_, unused_;
    Buffer<double> signed_costs_;  // C_i t_i
    Buffer<double> pulls_, reserves_, surpluses_, shortfalls_;
    Buffer<double> pull_changes_[2];  // by stage
    double total_cost_ = 0, target_ = 0;
};

}  // namespace

Outcome minimise_interior(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    return Solver(context, problem).solve(stopping, model);
}

}  // namespace brisk::descent
