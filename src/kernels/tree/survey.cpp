#include "tree/survey.hpp"

#include "core/across_lanes.hpp"
#include "core/radix_sort.hpp"

namespace brisk::tree {
namespace {

// Smaller buckets have tighter bounds but take longer to scan. The most fit in the first-level cache.
constexpr Index rows_a_bucket = 3;
constexpr Index most_buckets = 512;

}  // namespace

bool Survey::gather(const Problem& problem, const Node& node, Index column) {
    size_ = node.sample.size;
    ranks_.make_room(size_ + lanes<Rank>);
    Rank* ranks = ranks_.data();
    problem.ranks->gather(column, {node.sample.rows, size_}, ranks);
    Batch<Rank> lowest(ranks[0]), highest = lowest;
    store(ranks + size_, lowest);
    for (Index i = 0; i < size_; i += lanes<Rank>) {
        lowest = xsimd::min(lowest, load(ranks + i));
        highest = xsimd::max(highest, load(ranks + i));
    }
    lowest_ = xsimd::reduce_min(lowest);
    highest_ = xsimd::reduce_max(highest);
    floor_ = no_score;
    ceiling_ = -no_score;
    buckets_ = buckets_below_ = 0;
    return lowest_ != highest_;
}

// For targets, the last channel gets the rows' weighted squared distances from the node's mean.
void Survey::tally_buckets(const Problem& problem, const Node& node, const Scorer& scorer) {
    cells_.make_room(stride_for(buckets_) * (problem.channels() + 1));
    table_ = {cells_.data(), stride_for(buckets_)};
    clear(problem, node, table_, buckets_);
    const Sample& sample = node.sample;
    const auto bucket_at = [ranks = ranks_.data(), lowest = lowest_, shift = shift_](Index i) {
        return (ranks[i] - lowest) >> shift;
    };
    tally(problem, sample, table_, [&](auto row_at) {
        for (Index i = 0, size = size_; i < size; ++i) row_at(i)(bucket_at(i));
    });
    if (problem.classifies()) return;

    double* spreads = table_.channel(problem.channels());
    std::fill_n(spreads, table_.stride, 0);
    for (const Index target : node.active) {
        const double *residuals = sample.residuals + target * sample.stride, mean = scorer.mean(target);
        for (Index i = 0; i < size_; ++i) {
            spreads[bucket_at(i)] += (residuals[i] - mean) * (residuals[i] - mean) * sample.weight(i);
        }
    }
}

void Survey::bound(const Problem& problem, const Node& node, const Scorer& scorer, Lanes* scratch) {
    const Rank span = highest_ - lowest_;
    shift_ = bit_width(span / static_cast<Rank>(std::min(size_ / rows_a_bucket, most_buckets)));
    buckets_ = (span >> shift_) + 1;
    tally_buckets(problem, node, scorer);

    Lanes *own = scratch, *through = scratch + problem.channels();
    double* bounds = table_.channel(problem.channels());
    Lanes floor(no_score), ceiling(no_score);
    for (Index i = 0; i < buckets_; i += lanes<double>) {
        for_each_tallied(problem, node, [&](Index k, Index channel) {
            own[k] = load(table_.channel(channel) + i);
            through[k] = i == 0 ? running_sum(own[k]) : last_lane(through[k]) + running_sum(own[k]);
            store(table_.channel(channel) + i, through[k]);
        });
        scorer.complete(own);
        scorer.complete(through);
        const Lanes bound =
            scorer.bound(own, through, problem.classifies() ? scorer.class_spread(own) : load(bounds + i));
        store(bounds + i, bound);
        ceiling = xsimd::max(ceiling, bound);
        floor = xsimd::max(floor, xsimd::select(scorer.allows(through), scorer.score(through), Lanes(no_score)));
    }
    floor_ = xsimd::reduce_max(floor);
    ceiling_ = xsimd::reduce_max(ceiling);
    bounds_ = bounds;
}

void Survey::narrow(double score) {
    Index first = buckets_, last = 0;
    for (Index i = 0; i < buckets_; i += lanes<double>) {
        const std::uint64_t promising = (load(bounds_ + i) >= score).mask();
        if (promising == 0) continue;
        first = std::min(first, i + lowest_bit(promising));
        last = std::min(i + bit_width(promising), buckets_) - 1;
    }
    if (first == buckets_) return;
    buckets_below_ = first;
    highest_ = std::min(highest_, lowest_ + static_cast<Rank>(((last + 1) << shift_) - 1));
    lowest_ += static_cast<Rank>(first << shift_);
}

void Survey::add_rows_below(const Problem& problem, const Node& node, Table table) const {
    if (buckets_below_ == 0) return;
    for_each_tallied(problem, node, [&](Index, Index channel) {
        *table.channel(channel) = table_.channel(channel)[buckets_below_ - 1];
    });
}

Span<const RankedRow> Survey::sort_window(Buffer<RankedRow>& scratch) const {
    scratch.make_room(2 * size_ + lanes<Rank>);
    RankedRow* items = scratch.data();
    const Rank lowest = lowest_, span = highest_ - lowest_;
    Index count = 0;
    for (Index i = 0; i < size_; i += lanes<Rank>) {
        for (std::uint64_t inside = (load(&ranks_[i]) - lowest <= span).mask(); inside != 0; inside &= inside - 1) {
            const Index position = i + lowest_bit(inside);
            items[count] = {ranks_[position], static_cast<Row>(position)};
            count += position < size_;
        }
    }
    return radix_sort<RankedRow>({items, count}, items + count, bit_width(span),
                                 [lowest](RankedRow item) { return item.rank - lowest; });
}

}  // namespace brisk::tree
