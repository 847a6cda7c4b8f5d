#include "neighbors/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace brisk::neighbors {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

// Room beyond 2 k, so that a small k does not mean dropping after every few admissions.
constexpr Index spare_room = 16;

}  // namespace

Shortlist::Shortlist(Index k, const Space& space, Scanner& scanner, Ranking& ranking)
    : k_(k), full_(2 * k + spare_room), space_(&space), scanner_(&scanner), ranking_(&ranking),
      bounds_(full_ + strip_width + lanes<float>), rows_(full_ + strip_width) {}

void Shortlist::reset(Index query, std::int32_t excluded) {
    query_ = query;
    excluded_ = excluded;
    limit_ = infinity;
    size_ = 0;
}

void Shortlist::admit(Rows strip, const float* bounds, std::uint64_t admitted) {
    Index size = size_;
    for (; admitted != 0; admitted &= admitted - 1) {
        const int j = lowest_bit(admitted);
        bounds_[size] = std::max(bounds[j], 0.0f);
        rows_[size] = strip[j];
        size += strip[j] != excluded_;
    }
    size_ = size;
    if (size_ < full_) return;
    drop_by_bounds();
    if (size_ > (k_ + full_) / 2) keep_k_exactly();
}

// A value that at least k bounds do not exceed, and seldom many more. Counting in vector lanes
// makes bisection several times quicker than a selection, whose branches cannot be predicted.
float Shortlist::cut_for_k() const {
    constexpr int most_halvings = 30;
    Batch<float> greatest(0);
    for (Index j = 0; j < size_; j += lanes<float>) {
        const Batch<float> bounds = load(bounds_.data() + j);
        greatest = max(greatest, select(bounds < infinity, bounds, greatest));
    }
    float low = 0, high = reduce_max(greatest);
    for (int halving = 0; halving < most_halvings; ++halving) {
        const float middle = (low + high) / 2;
        Index count = 0;
        for (Index j = 0; j < size_; j += lanes<float>)
            count += count_bits((load(bounds_.data() + j) <= middle).mask());
        (count < k_ ? low : high) = middle;
        if (k_ <= count && count <= k_ + k_ / 16) break;
    }
    return high;
}

void Shortlist::drop_by_bounds() {
    store(bounds_.data() + size_, Batch<float>(infinity));
    const Slack slack = scanner_->slack(query_);
    const float cut = cut_for_k();
    if (cut >= least_clamped_key) return;  // a clamped row's bound sets no upper limit on its key
    const float limit = std::min(limit_, just_above(cut * slack.factor + slack.offset));
    Index kept = 0;
    for (Index j = 0; j < size_; ++j) {
        const float bound = bounds_[j];
        bounds_[kept] = bound;
        rows_[kept] = rows_[j];
        kept += bound <= std::max(limit, 0.0f);
    }
    size_ = kept;
    limit_ = limit;
}

// Leaves the k nearest at the front of the ranking too, in order.
void Shortlist::keep_k_exactly() {
    auto& [distances, ranked, sort] = *ranking_;
    distances.resize(size_);
    ranked.resize(size_);
    scanner_->measure(query_, {rows_.data(), size_}, distances.data());
    for (Index j = 0; j < size_; ++j) ranked[j] = {distances[j], rows_[j]};
    sort(ranked);
    size_ = k_;
    for (Index j = 0; j < k_; ++j) {
        const double key = space_->key(ranked[j].distance);
        bounds_[j] = static_cast<float>(std::min<double>(key, std::numeric_limits<float>::max()));
        rows_[j] = ranked[j].row;
    }
    const double last = ranked[k_ - 1].distance;
    limit_ = last == 0 ? -infinity : just_above(space_->key(last));
}

Span<const Match> Shortlist::finish() {
    drop_by_bounds();
    keep_k_exactly();
    return {ranking_->ranked.data(), k_};
}

}  // namespace brisk::neighbors
