// A stand-in M for the Hessian that is cheap to invert. It treats the outputs as independent.
//
// M starts as a diagonal, which evens out the columns' units. It becomes a full block for each
// output, the Hessian of a sample of rows, as soon as the solver has spent as much on passes over
// the data as those blocks cost; and it is renewed by the same rule. So an easy problem never pays
// for blocks, and a hard or small one gets the best, up to the exact Hessian.
#pragma once

#include <vector>

#include "descent/objective.hpp"

namespace brisk::descent {

class Preconditioner {
  public:
    // `spreads` holds the mean square of each column of the design. Without `allow_blocks`, M stays diagonal.
    Preconditioner(Context& context, const Objective& objective, ConstVector spreads, bool allow_blocks);

    // Adapts to the curvature at the parameters last evaluated.
    void update();

    // Whether M is the Hessian there.
    bool is_exact() const { return exact_; }

    bool is_diagonal() const { return blocks_.empty(); }

    // Solves M out = residual, and returns residual . out. Not for problems with an L1 penalty.
    double solve(ConstVector residual, Vector out) const;

    // For those: with s = to - from, minimises gradient . s + scale / 2 s M s + l1 |to|_1.
    struct Step {
        double length = 0;     // s M s
        bool finished = true;  // or else it only made progress, in the time that the step deserves

        Step operator+(const Step& other) const { return {length + other.length, finished && other.finished}; }
    };
    Step step_with_l1(ConstVector from, ConstVector gradient, double scale, Vector to) const;

  private:
    void sum_curvatures();
    Index affordable_sample() const;
    Buffer<double> sample_block(Index output, Index sample_size) const;
    void solve_diagonal(Range cols, ConstVector residual, Vector out) const;
    void centre_classes(Range cols, Vector step) const;
    void solve_blocks(ConstVector residual, Vector out) const;
    double l2_of(Index col) const { return col < objective_.penalised_cols() ? objective_.problem().l2 : 0; }
    Chunks column_chunks() const;
    Chunks output_chunks() const;

    Context& context_;
    const Objective& objective_;
    ConstVector spreads_;
    bool allow_blocks_;
    Index cols_, outputs_, stride_;

    Buffer<double> curvatures_;           // the total over the rows, for each output
    std::vector<Buffer<double>> blocks_;  // factored, unless there is an L1 penalty
    double passes_spent_ = 0;             // the objective's count when the blocks were made
    bool exact_ = false;
};

}  // namespace brisk::descent
