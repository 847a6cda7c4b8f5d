// The best threshold in a numeric column: running sums over a table's slots, scored as they are made.
#pragma once

#include "core/across_lanes.hpp"
#include "tree/score.hpp"
#include "tree/table.hpp"

namespace brisk::tree {

// Candidate i sends slots 0 to i left. Missing values, if the node has any, are in slot 0, and each
// candidate is also tried with them on the right.
class ThresholdScan {
  public:
    static Index scratch_size(const Problem& problem) { return 3 * problem.channels(); }

    ThresholdScan(const Problem& problem, const Node& node, const Scorer& scorer, Lanes* scratch, bool has_missing,
                  int direction)
        : problem_(problem), node_(node), scorer_(scorer), count_(node.active_count() + 2), left_(scratch),
          missing_(scratch + count_), moved_(scratch + 2 * count_), direction_(direction), has_missing_(has_missing),
          missing_unknown_(has_missing) {}

    // Takes the next `slots` slots, numbered from `first`. Only `candidates` of them are complete:
    // the rest are carried into the first slot of the next table.
    XSIMD_INLINE void feed(Table table, Index slots, Index candidates, Index first = 0) {
        const Lanes numbers = lane_numbers<double>() + static_cast<double>(first);
        const Lanes end(static_cast<double>(first + candidates));
        if (is_simple()) {
            feed_simple(table, slots, numbers, end);
        } else {
            feed_general(table, slots, numbers, end);
        }
        is_fresh_ = false;
    }

    // Whether rows of two classes may be given to `pass_over`, once some have been fed.
    bool can_pass_over() const { return problem_.classifies() && !problem_.weighted && is_simple(); }

    // Takes the next rows by their counts alone, if no split among them could beat `score` or the leader.
    bool pass_over(Index of_first_class, Index rows, double score) {
        const Lanes own[] = {static_cast<double>(of_first_class), static_cast<double>(rows - of_first_class)};
        const Lanes through[] = {last_lane(left_[0]) + own[0], Lanes(0), last_lane(left_[1]) + own[0] + own[1]};
        const double bound = scorer_.two_class_bound(own, through).get(0);
        if (bound >= score && !leader_.reaches(bound)) return false;
        left_[0] = through[0], left_[1] = through[2];
        return true;
    }

    bool reaches(double score) const {
        return leader_.reaches(score) || (has_missing_ && with_missing_.reaches(score));
    }
    bool missing_goes_left() const { return has_missing_ && with_missing_.score() > leader_.score(); }
    const Leader& winner() const { return missing_goes_left() ? with_missing_ : leader_; }

  private:
    bool is_simple() const { return scorer_.is_simple() && !has_missing_ && direction_ == 0; }

    // Two channels and the rows, which stay in registers.
    XSIMD_INLINE void feed_simple(Table table, Index slots, Lanes numbers, Lanes end) {
        const bool classifies = problem_.classifies(), counts_rows = problem_.counts_rows;
        const double* sum_cells = table.channel(node_.active[0]);
        const double* other_cells = table.channel(classifies ? node_.active[1] : problem_.weight_channel());
        const double* row_cells = table.channel(problem_.rows_channel());
        const Scorer scorer = scorer_;
        Leader leader = leader_;
        Lanes sum(0), weight(0), rows(0);
        if (!is_fresh_) sum = left_[0], weight = left_[1], rows = left_[2];
        for (Index i = 0; i < slots; i += lanes<double>, numbers += static_cast<double>(lanes<double>)) {
            const Lanes amounts = load(sum_cells + i), others = load(other_cells + i);
            sum = last_lane(sum) + running_sum(amounts);
            weight = last_lane(weight) + running_sum(classifies ? amounts + others : others);
            if (counts_rows) rows = last_lane(rows) + running_sum(load(row_cells + i));
            leader.offer(scorer.simple_score(sum, weight), scorer.allows(weight, rows) & (numbers < end), numbers);
        }
        left_[0] = sum, left_[1] = weight, left_[2] = rows;
        leader_ = leader;
    }

    XSIMD_INLINE void feed_general(Table table, Index slots, Lanes numbers, Lanes end) {
        Lanes* left = left_;
        for (Index i = 0; i < slots; i += lanes<double>, numbers += static_cast<double>(lanes<double>)) {
            const bool is_first = is_fresh_ && i == 0;
            for_each_tallied(problem_, node_, [&](Index k, Index channel) {
                const Lanes sums = running_sum(load(table.channel(channel) + i));
                left[k] = is_first ? sums : last_lane(left[k]) + sums;
            });
            scorer_.complete(left);
            if (has_missing_) {
                offer_with_missing(numbers < end, numbers);
            } else {
                leader_.offer(scorer_.score(left, direction_), scorer_.allows(left) & (numbers < end), numbers);
            }
        }
    }

    void offer_with_missing(Mask<double> complete, Lanes numbers) {
        const Index weight = count_ - 2, rows = count_ - 1, known = problem_.counts_rows ? count_ : rows;
        if (missing_unknown_) {
            if (!complete.get(0)) return;
            for (Index k = 0; k < known; ++k) missing_[k] = Lanes(left_[k].get(0));
            missing_unknown_ = false;
        }
        for (Index k = 0; k < known; ++k) moved_[k] = left_[k] - missing_[k];
        if (problem_.options.share_missing) {
            // Each side takes its share of the missing rows, but must have enough rows without them.
            const Lanes share = moved_[weight] / (node_.weight() - missing_[weight]);
            for (Index k = 0; k < rows; ++k) moved_[k] += share * missing_[k];
            complete = complete & scorer_.leaves_enough_rows(left_[rows]);
        } else {
            Lanes scores = scorer_.score(left_, direction_);
            if (direction_ != 0) {  // missing values on their own are to end up on the right
                scores = xsimd::select(moved_[known - 1] == 0, scorer_.score(left_, -direction_), scores);
            }
            with_missing_.offer(scores, scorer_.allows(left_) & complete, numbers);
        }
        leader_.offer(scorer_.score(moved_, direction_), scorer_.allows(moved_) & complete, numbers);
    }

    const Problem& problem_;
    const Node& node_;
    const Scorer& scorer_;
    Index count_;
    Lanes *left_, *missing_, *moved_;
    int direction_;
    bool has_missing_, missing_unknown_;
    bool is_fresh_ = true;
    Leader leader_, with_missing_;
};

}  // namespace brisk::tree
