#include "tree/subsets.hpp"

#include "core/across_lanes.hpp"

namespace brisk::tree {
namespace {

// SLIQ's limit, which does not count the level of the missing values.
constexpr Index most_levels_to_try_all = 10;
// Trying every subset of so few levels is quicker than sorting them.
constexpr Index most_levels_not_to_sort = 6;
// The greedy search is quadratic. Past this, the levels are tried in order of each channel's mean.
constexpr Index most_levels_to_try_greedily = 256;

constexpr int lane_bits = lanes<double> == 8 ? 3 : lanes<double> == 4 ? 2 : 1;
static_assert(1 << lane_bits == lanes<double>);

// 1 in the lanes whose number has the bit, and 0 in the others.
Lanes lanes_with_bit(int bit) {
    double flags[lanes<double>];
    for (Index lane = 0; lane < lanes<double>; ++lane) flags[lane] = static_cast<double>(lane >> bit & 1);
    return load(flags);
}

}  // namespace

bool SubsetSearch::gather_levels(const Problem& problem, const Node& node, Table table, Index slots, bool has_missing) {
    problem_ = &problem;
    node_ = &node;
    has_missing_ = has_missing;
    slots_.make_room(slots);
    levels_ = 0;
    for (Index i = 0; i < slots; i += lanes<double>) {
        for (auto bits = (occupancy(problem, node, table, i) > 0).mask(); bits != 0; bits &= bits - 1) {
            slots_[levels_++] = static_cast<Rank>(i + lowest_bit(bits));
        }
    }
    if (levels_ < 2) return false;

    const Index active = node.active_count();
    count_ = active + 1 + problem.counts_rows;
    stride_ = padded<double>(std::max<Index>(levels_, lane_bits));
    sums_.make_room(count_ * stride_);
    for (Index k = 0; k < count_; ++k) store(level_sums(k + 1) - lanes<double>, Lanes(0));
    for_each_tallied(problem, node, [&](Index k, Index channel) {
        const double* cells = table.channel(channel);
        double* sums = level_sums(k);
        for (Index level = 0; level < levels_; ++level) sums[level] = cells[slots_[level]];
    });
    for (Index level = 0; level < levels_ && problem.classifies(); ++level) {
        double weight = 0;
        for (Index k = 0; k < node.first_classes; ++k) weight += level_sums(k)[level];
        level_sums(active)[level] = weight;
    }
    return true;
}

double SubsetSearch::search(Scorer scorer) {
    score_ = no_score;
    if (has_missing_ && problem_->options.share_missing) spread_missing(scorer);
    if (levels_ < 2) return score_;
    left_.make_room((count_ + 1) * (most_levels_to_try_all + 1));

    const GrowthOptions& options = problem_->options;
    const bool order_is_exact = scorer.has_one_term() && options.min_samples_leaf == 1 &&
                                options.min_weight_fraction_leaf == 0 && !options.share_missing &&
                                options.criterion != Criterion::poisson;
    if (levels_ <= (order_is_exact ? most_levels_not_to_sort : most_levels_to_try_all + has_missing_)) {
        try_all(scorer);
    } else if (scorer.has_one_term()) {
        try_in_order(scorer, 0);
    } else if (levels_ <= most_levels_to_try_greedily) {
        try_greedily(scorer);
    } else {
        for (Index k = 0; k < node_->active_count(); ++k) try_in_order(scorer, k);
    }
    return score_;
}

void SubsetSearch::left_slots(std::vector<Rank>& slots) const {
    const double* weights = &sums_[node_->active_count() * stride_];
    double weight = 0;
    slots.assign(levels_, 0);  // first as flags
    for (const Index level : chosen_) {
        slots[level] = 1;
        weight += weights[level];
    }
    const Rank left = has_missing_                    ? !slots[0]
                      : 2 * weight == node_->weight() ? slots[0]
                                                      : 2 * weight < node_->weight();
    Index count = 0;
    for (Index level = 0; level < levels_; ++level) {
        if (slots[level] == left) slots[count++] = slots_[level];
    }
    slots.resize(count);
}

// Each level takes a share of the missing rows, as whichever side it joins will. They leave the
// list of levels, and do not count towards a side's least number of rows.
void SubsetSearch::spread_missing(Scorer& scorer) {
    const Index weight = node_->active_count();
    const double* weights = level_sums(weight);
    const double known_weight = node_->weight() - weights[0];
    scorer.discount_rows(level_sums(weight + 1)[0]);
    for (Index k = 0; k < count_; ++k) {
        double* sums = level_sums(k);
        const double spread = k <= weight ? sums[0] / known_weight : 0;
        for (Index level = 1; level < levels_; ++level) sums[level - 1] = sums[level] + spread * weights[level];
        sums[levels_ - 1] = 0;
    }
    std::copy_n(&slots_[1], --levels_, slots_.data());
    has_missing_ = false;
}

// A subset's number has a bit for each level but the last, which stays on the right. The low bits
// are the lane's number. The sums for the high bits are those for one bit fewer plus one level's,
// and in counting order the former are still on top of a stack.
void SubsetSearch::try_all(const Scorer& scorer) {
    const Index free_levels = levels_ - 1, size = count_ + 1;
    Lanes* stack = left_.data();
    for (Index k = 0; k < count_; ++k) {
        Lanes sums(0);
        for (int bit = 0; bit < lane_bits; ++bit) sums += lanes_with_bit(bit) * level_sums(k)[bit];
        stack[k] = sums;
    }
    Leader leader;
    Lanes numbers = lane_numbers<double>();
    const Lanes end(static_cast<double>(1 << free_levels));
    for (Index high = 0; high << lane_bits < 1 << free_levels; ++high, numbers += static_cast<double>(lanes<double>)) {
        Lanes* left = stack + count_bits(high) * size;
        if (high != 0) {
            const double* added = level_sums(0) + lane_bits + lowest_bit(high);
            for (Index k = 0; k < count_; ++k) left[k] = left[k - size] + added[k * stride_];
        }
        leader.offer(scorer.score(left), scorer.allows(left) & (numbers < end), numbers);
    }
    score_ = leader.score();
    chosen_.clear();
    for (Index bits = leader.number(); bits != 0; bits &= bits - 1) chosen_.push_back(lowest_bit(bits));
}

// Adds the level that scores best, until none improves the score. A subset that is not allowed may
// still lead to one that is.
void SubsetSearch::try_greedily(const Scorer& scorer) {
    work_.make_room(stride_ + count_);
    double *taken = work_.data(), *sums = taken + stride_;
    for (Index level = 0; level < stride_; ++level) taken[level] = level >= levels_;
    std::fill_n(sums, count_, 0);
    Lanes* left = left_.data();
    path_.clear();
    for (double last_score = no_score; static_cast<Index>(path_.size()) < levels_ - 1;) {
        Leader best, best_allowed;
        Lanes numbers = lane_numbers<double>();
        for (Index i = 0; i < levels_; i += lanes<double>, numbers += static_cast<double>(lanes<double>)) {
            for (Index k = 0; k < count_; ++k) left[k] = load(level_sums(k) + i) + sums[k];
            const Lanes scores = scorer.score(left);
            const Mask<double> is_free = load(taken + i) == 0;
            best.offer(scores, is_free, numbers);
            best_allowed.offer(scores, is_free & scorer.allows(left), numbers);
        }
        if (best_allowed.score() > score_) {
            score_ = best_allowed.score();
            chosen_ = path_;
            chosen_.push_back(static_cast<std::int32_t>(best_allowed.number()));
        }
        if (best.score() == no_score || (best.score() <= last_score && score_ > no_score)) return;
        last_score = best.score();
        const Index level = path_.emplace_back(static_cast<std::int32_t>(best.number()));
        taken[level] = 1;
        for (Index k = 0; k < count_; ++k) sums[k] += level_sums(k)[level];
    }
}

void SubsetSearch::try_in_order(const Scorer& scorer, Index by) {
    const double *amounts = level_sums(by), *weights = level_sums(node_->active_count());
    order_.clear();
    for (std::int32_t level = 0; level < levels_; ++level) {
        // Subtraction can leave a very light level with no weight at all.
        order_.emplace_back(weights[level] > 0 ? amounts[level] / weights[level] : 0, level);
    }
    std::sort(order_.begin(), order_.end());

    work_.make_room(count_ * stride_);
    for (Index k = 0; k < count_; ++k) {
        double *ordered = &work_[k * stride_], sum = 0;
        for (Index i = 0; i < stride_; ++i) ordered[i] = sum += i < levels_ ? level_sums(k)[order_[i].second] : 0;
    }
    Leader leader;
    Lanes *left = left_.data(), numbers = lane_numbers<double>();
    for (Index i = 0; i < levels_; i += lanes<double>, numbers += static_cast<double>(lanes<double>)) {
        for (Index k = 0; k < count_; ++k) left[k] = load(&work_[k * stride_ + i]);
        leader.offer(scorer.score(left), scorer.allows(left), numbers);
    }
    if (leader.score() <= score_) return;
    score_ = leader.score();
    chosen_.resize(leader.number() + 1);
    for (std::size_t i = 0; i < chosen_.size(); ++i) chosen_[i] = order_[i].second;
}

}  // namespace brisk::tree
