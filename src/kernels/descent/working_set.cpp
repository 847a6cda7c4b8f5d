#include "descent/working_set.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "descent/newton.hpp"
#include "descent/objective.hpp"
#include "linalg/moments.hpp"
#include "linalg/take_columns.hpp"

namespace brisk::descent {
namespace {

// The set starts with at most so many columns, and then at most doubles in a round.
constexpr Index first_size = 500;

// While columns are still missing, a rough optimum shows which.
constexpr double rough_tolerance = 0.03;

// Penalties above this share of the steepest slope are quick to solve from 0, and so start a path.
constexpr double strongest_share = 1.0 / 30;
constexpr int most_stages = 12;

// A rougher optimum leaves the next stage the wrong rows.
constexpr double stage_tolerance = 1e-3;

// Leaving out fewer than this share of the columns does not repay a copy of the rest.
constexpr double least_empty_share = 0.5;

// Solves for some columns, whose numbers rise, as if there were no others.
Outcome minimise_on_columns(Context& context, const Problem& problem, std::vector<Index> columns,
                            const Stopping& stopping, Model model) {
    const OwnedMatrix subset = take_columns(context, problem.x, columns);
    Problem part = problem;
    part.x = subset.view;

    columns.push_back(problem.x.cols());  // the constant's
    const auto count = static_cast<Index>(columns.size());
    Buffer<double> elements(model.rows * count);
    const Model small = row_major(elements.data(), model.rows, count);
    for (Index k = 0; k < small.rows; ++k) {
        for (Index j = 0; j < count; ++j) small(k, j) = model(k, columns[j]);
    }
    const Outcome outcome = minimise_newton(context, part, stopping, small);
    for (Index k = 0; k < small.rows; ++k) {
        for (Index j = 0; j < count; ++j) model(k, columns[j]) = small(k, j);
    }
    return outcome;
}

// The first column is always among them, since a problem needs one.
std::vector<Index> marked_columns(const std::vector<char>& marks) {
    std::vector<Index> columns{0};
    for (Index j = 1; j < static_cast<Index>(marks.size()); ++j) {
        if (marks[j]) columns.push_back(j);
    }
    return columns;
}

std::vector<char> mark_columns_in_use(Dense<const double> model) {
    std::vector<char> marks(model.cols - 1);
    for (Index k = 0; k < model.rows; ++k) {
        for (Index j = 0; j + 1 < model.cols; ++j) marks[j] |= model(k, j) != 0;
    }
    return marks;
}

// Hashed features leave most columns with no entry, and nothing moves those from 0.
Outcome minimise_without_empty_columns(Context& context, const Problem& problem, const Stopping& stopping,
                                       Model model) {
    const Matrix& x = problem.x;
    if (!x.is_sparse() || x.cols() < x.rows()) return minimise_newton(context, problem, stopping, model);
    std::vector<char> marks = mark_columns_in_use(model);
    x.visit_sparse([mark = marks.data()](auto form) {
        std::for_each(form.columns + form.starts[0], form.columns + form.starts[form.rows],
                      [mark](Index j) { mark[j] = 1; });
    });
    const auto empty = static_cast<double>(std::count(marks.begin(), marks.end(), 0));
    if (empty < least_empty_share * static_cast<double>(x.cols()))
        return minimise_newton(context, problem, stopping, model);
    require_finite(context, x);  // while the columns have their own numbers
    return minimise_on_columns(context, problem, marked_columns(marks), stopping, model);
}

bool is_worthwhile(const Problem& problem) {
    const Matrix& x = problem.x;
    return problem.l1 > 0 && x.cols() > 4 * first_size && (x.is_sparse() || x.cols() > x.rows());
}

class WorkingSet {
  public:
    WorkingSet(Context& context, const Problem& problem, Model model)
        : context_(context), problem_(problem), model_(model),
          means_(column_means(context, problem.x, problem.weights)),
          whole_(context, problem, problem.has_free_intercept() ? ConstVector(means_) : ConstVector()),
          gradient_(whole_.size()), is_member_(mark_columns_in_use(model)) {}

    // Admits the columns that pull hardest against the penalty. Returns whether there were any.
    bool grow() {
        const Design& design = whole_.design();
        whole_.evaluate(design.parameters_of(model_), gradient_);
        std::vector<std::pair<double, Index>> pulls;
        for (Index j = 0; j < problem_.x.cols(); ++j) {
            const double pull = largest_magnitude({&gradient_[j * design.stride()], problem_.outputs});
            if (!is_member_[j] && pull > problem_.l1) pulls.emplace_back(pull, j);
        }
        const Index room = std::max<Index>(first_size, std::count(is_member_.begin(), is_member_.end(), 1));
        const auto end = pulls.begin() + std::min(room, static_cast<Index>(pulls.size()));
        std::nth_element(pulls.begin(), end, pulls.end(), std::greater<>());
        for (auto pull = pulls.begin(); pull != end; ++pull) is_member_[pull->second] = 1;
        return !pulls.empty();
    }

    Outcome solve(const Stopping& stopping) {
        return minimise_on_columns(context_, problem_, marked_columns(is_member_), stopping, model_);
    }

  private:
    Context& context_;
    const Problem& problem_;
    Model model_;
    Buffer<double> means_;
    Objective whole_;
    Buffer<double> gradient_;
    std::vector<char> is_member_;
};

Outcome minimise_in_rounds(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    if (!is_worthwhile(problem)) return minimise_without_empty_columns(context, problem, stopping, model);
    WorkingSet set(context, problem, model);
    set.grow();
    Outcome outcome;
    for (const double tolerance : {std::max(rough_tolerance, stopping.tolerance), stopping.tolerance}) {
        do {
            const Outcome round = set.solve({stopping.max_iterations, tolerance});
            outcome = {std::max(outcome.iterations, round.iterations), round.converged};
        } while (outcome.converged && set.grow());
        if (!outcome.converged) break;
    }
    return outcome;
}

// On separable data under a weak penalty, each step of the squared hinge sees only the rows inside the
// margin, and is cut short by the others. The optimum of a stronger penalty shows which rows matter.
void approach_by_stronger_penalties(Context& context, const Problem& problem, Index max_iterations, Model model) {
    Objective objective(context, problem, {});
    Buffer<double> gradient(objective.size());
    objective.evaluate(objective.design().parameters_of(model), gradient);
    const double strongest = largest_magnitude(gradient) * strongest_share;
    Problem stage = problem;
    for (int power = most_stages; power > 0; --power) {
        stage.l1 = problem.l1 * std::pow(10.0, power);
        if (stage.l1 < strongest) minimise_in_rounds(context, stage, {max_iterations, stage_tolerance}, model);
    }
}

// One class against the rest. Apart from the others it has fewer columns, and steps of its own length.
Outcome minimise_output(Context& context, const Problem& whole, Index output, const Stopping& stopping, Model model) {
    const SingleOutput single(whole, output);
    approach_by_stronger_penalties(context, single.problem(), stopping.max_iterations, model);
    return minimise_in_rounds(context, single.problem(), stopping, model);
}

}  // namespace

Outcome minimise(Context& context, const Problem& problem, const Stopping& stopping, Model model) {
    check_shapes(problem, model);
    const bool may_be_separable = 2 * problem.x.cols() > problem.x.rows();
    if (problem.loss != LossKind::squared_hinge || problem.l1 == 0 || !may_be_separable) {
        return minimise_in_rounds(context, problem, stopping, model);
    }
    std::vector<Outcome> outcomes(problem.outputs);
    parallel_for(context, problem.outputs, [&](Index k, int) {
        outcomes[k] = minimise_output(context, problem, k, stopping, model.row_slice({k, k + 1}));
    });
    return worst_of(outcomes);
}

}  // namespace brisk::descent
