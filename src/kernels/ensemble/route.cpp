#include "ensemble/route.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "ensemble/sift.hpp"
#include "ensemble/sweep.hpp"

namespace brisk::ensemble {
namespace {

// A block's rows and outputs stay in L2 beside a tree while every tree is applied to them. The larger
// the block, the fewer times the trees are read from memory.
constexpr Index bytes_a_block = 512 << 10;
constexpr Index least_block_rows = 256, most_block_rows = 2048;
// With more columns, a dense copy of a block would not fit.
constexpr Index most_copied_columns = bytes_a_block / (least_block_rows * sizeof(double));
// Fewer rows repay no work on their block, and would leave most of a sweep's lanes empty.
constexpr Index least_prepared_rows = 16;
constexpr double nanoseconds_a_row_and_tree = 5;
constexpr double nanoseconds_a_sparse_step = 3;

Span<const Split> splits_of(PackView pack, Range trees) {
    return pack.all.splits.slice({pack.starts[trees.begin].splits, pack.starts[trees.end].splits});
}

// One thread's choice of a way down the trees. What it returns lasts until its next call.
class Router {
  public:
    Router(PackView pack, Range trees, bool densifies)
        : trees_(trees.size()), densifies_(densifies), sifter_(splits_of(pack, trees)) {}

    void take(const Matrix& block) {
        block_ = block;
        rows_.resize(block.rows());
        std::iota(rows_.begin(), rows_.end(), 0);
        const bool prepares = block.rows() >= least_prepared_rows;
        if (prepares && densifies_) {
            dense_.make_room(block.rows() * block.cols());
            const Dense<double> copy = row_major(dense_.data(), block.rows(), block.cols());
            copy_rows(block, Range{0, block.rows()}, copy);
            block_ = copy;
        }
        may_sweep_ = prepares && !block_.is_sparse() && block.cols() <= most_copied_columns;
        if (may_sweep_) sweeper_.take(block_);
        may_sift_ = prepares && block_.is_sparse() && trees_ > 1;
        sifts_ = false;
        walker_.take(block_);
    }

    Arrivals route(PackedView tree) {
        if (sifts_) return {rows_, sifter_.sift(tree)};
        if (may_sweep_ && Sweeper::suits(tree)) return {rows_, sweeper_.sweep(tree)};
        const Arrivals walked = walker_.walk(tree, rows_);
        // The trees of an ensemble are alike, so the first shows what walking the others would cost.
        if (std::exchange(may_sift_, false)) {
            const double steps = static_cast<double>(walker_.steps() * (trees_ - 1));
            sifts_ = sifter_.take(block_, nanoseconds_a_sparse_step * steps);
        }
        return walked;
    }

    Arrivals route(PackedView tree, const bool* skipped) {
        chosen_.make_room(block_.rows());
        Index count = 0;
        for (Row row = 0; row < block_.rows(); count += !skipped[row++]) chosen_[count] = row;
        return walker_.walk(tree, {chosen_.data(), count});
    }

  private:
    Index trees_;
    bool densifies_, may_sweep_ = false, may_sift_ = false, sifts_ = false;
    Matrix block_;
    Buffer<double> dense_;
    std::vector<Row> rows_;  // all of the block's
    Buffer<Row> chosen_;
    Walker walker_;
    Sweeper sweeper_;
    Sifter sifter_;
};

}  // namespace

void route_all(Context& context, const Matrix& x, PackView pack, const Routing& routing, const ArrivalVisitor& visit) {
    const Range trees = routing.trees;
    // Writing out a sparse block's zeros pays if the trees look at a column at least once on average.
    const bool densifies = x.is_sparse() && x.cols() <= std::min(most_copied_columns, splits_of(pack, trees).size());
    const Index rows = x.rows(), values_a_row = densifies ? x.cols() : x.stored() / std::max<Index>(rows, 1);
    const Index block_rows =
        std::clamp(bytes_a_block / (8 * values_a_row + routing.output_bytes), least_block_rows, most_block_rows);
    // No result depends on the blocks, so there can be a whole number of them for each thread.
    const Index wanted = round_up(ceil_div(rows, block_rows), context.threads());
    const Index grain = grain_for(nanoseconds_a_row_and_tree * static_cast<double>(trees.size()));

    PerWorker<Router> routers(context, [&] { return Router(pack, trees, densifies); });
    parallel_for(context, Chunks(rows, std::min(grain, least_block_rows), wanted), [&](Range block, int worker) {
        Router& router = routers[worker];
        router.take(x.row_slice(block));
        for (Index t = trees.begin; t < trees.end; ++t) {
            if (block.size() >= least_prepared_rows) context.check_interrupt();
            const Index first_flag = (t - trees.begin) * rows + block.begin;
            visit(
                t, block.begin,
                routing.skipped.empty() ? router.route(pack[t]) : router.route(pack[t], &routing.skipped[first_flag]));
        }
    });
}

}  // namespace brisk::ensemble
