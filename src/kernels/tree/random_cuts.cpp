#include "tree/random_cuts.hpp"

#include "core/random.hpp"

namespace brisk::tree {
namespace {

// So many values stay in the second-level cache. A larger node reads its own twice.
constexpr Index values_a_tile = 1 << 16;
// The cache lines of so many rows stay in the first-level cache while each column is read.
constexpr Index rows_a_read = 64;
// From this many rows, a pass over a lone column for each channel beats one that adds a row at a time.
constexpr Index fewest_rows_in_passes = 16;

// A column's stream for its cut is 0, and those for its levels follow. Missing values are one more level.
Random stream_of(const Node& node, Index column, Index number) { return Random(scramble(node.seed) + column, number); }

}  // namespace

Index RandomCuts::rows_a_tile() const {
    return columns_.size() == 1 ? size() : std::min(size(), values_a_tile / columns_.size());
}

// A row's values lie together, so the spare lanes of its vector hold those of the next rows.
void RandomCuts::read(Range part) {
    const Ranks& ranks = *problem_.ranks;
    const Index width = columns_.size();
    double* tile = tile_.data();
    tile_begin_ = part.begin;
    store(tile + part.size() * width, Lanes(0));
    if (stored_.values) {
        for (Index i = 0; i < part.size(); ++i) tile[i] = stored_.values[stored_.rows[part.begin + i].rank];
        return;
    }
    const Span<const Row> rows(node_->sample.rows + part.begin, part.size());
    for (Index begin = 0; begin < rows.size(); begin += rows_a_read) {
        const Span<const Row> some = rows.slice({begin, std::min(begin + rows_a_read, rows.size())});
        for (Index k = 0; k < width; ++k) ranks.read(columns_[k], some, tile + begin * width + k, width);
    }
    for (Index k = 0; k < width; ++k) {
        for (Index i = 0; ranks.is_categorical(columns_[k]) && i < rows.size(); ++i) {
            double& value = tile[i * width + k];
            value = stream_of(*node_, columns_[k], std::isnan(value) ? 1 : 2 + static_cast<Index>(value)).uniform();
        }
    }
}

// Calls visit(position, values) for each row.
template <class Visit>
XSIMD_INLINE void RandomCuts::for_each_row(Visit visit) {
    const Index width = columns_.size(), step = rows_a_tile();
    for (Index begin = 0, end; begin < size(); begin = end) {
        end = std::min(begin + step, size());
        if (tile_begin_ != begin) read({begin, end});
        const double* values = tile_.data();
        const RankedRow* stored = stored_.rows.data();
        for (Index i = begin; i < end; ++i, values += width) visit(stored ? stored[i].row : i, load(values));
    }
}

void RandomCuts::draw(const Node& node, Span<const std::int32_t> columns, StoredRows stored) {
    node_ = &node;
    columns_ = columns;
    stored_ = stored;
    tile_.make_room(rows_a_tile() * columns.size() + lanes<double>);
    tile_begin_ = none;

    const double farthest = size() < node.sample.size ? 0 : std::numeric_limits<double>::infinity();
    Lanes low(farthest), high(-farthest);
    Mask<double> has_missing(false);
    const auto widen = [&](Index, Lanes values) {
        low = xsimd::select(values < low, values, low);
        high = xsimd::select(values > high, values, high);
        has_missing = has_missing | xsimd::isnan(values);
    };
    if (columns.size() == 1 && size() >= fewest_rows_in_passes) {
        read({0, size()});
        for (Index i = 0; i < size(); i += lanes<double>) widen(i, load(&tile_[std::min(i, size() - lanes<double>)]));
        low = xsimd::reduce_min(low);
        high = xsimd::reduce_max(high);
        has_missing = Mask<double>(xsimd::any(has_missing));
    } else {
        for_each_row(widen);
    }
    varies_ = ((low < high) | ((low == high) & has_missing)).mask() & ((std::uint64_t{1} << columns.size()) - 1);
    if (varies_ == 0) return;

    double shares[lanes<double>] = {};
    missing_left_ = 0;
    for (Index k = 0; k < columns.size(); ++k) {
        Random random = stream_of(node, columns[k], 0);
        shares[k] = random.uniform();
        missing_left_ |= (random.next() & 1) << k;
    }
    const Lanes share = load(shares), cut = low * (1 - share) + high * share;
    store(thresholds_, xsimd::select((cut >= low) & (cut < high), cut, low));
    // A lone value goes left, and can be parted only from the missing ones.
    missing_left_ &= (low < high).mask();
}

void RandomCuts::sum_lone_left_side(Lanes* left) const {
    const Sample sample = node_->sample;
    const Mask<double> missing_left(missing_goes_left(0));
    const auto sum_on_left = [&](auto term) {
        return sum_over(sample.size, [&](Index i) {
            const Lanes values = load(tile_.data() + i);
            return xsimd::select((values <= thresholds_[0]) | (xsimd::isnan(values) & missing_left), term(i), Lanes(0));
        });
    };
    for (const Index channel : node_->active) {
        *left++ = sum_on_left([&](Index i) {
            if (!sample.labels) return weights_at(sample, i) * load(sample.residuals + channel * sample.stride + i);
            const Mask<double> belongs = load_as<double>(sample.labels + i) == static_cast<double>(channel);
            return xsimd::select(belongs, weights_at(sample, i), Lanes(0));
        });
    }
    left[0] = sum_on_left([&](Index i) { return weights_at(sample, i); });
    left[1] = sample.weights ? Lanes(sum_on_left([](Index) { return Lanes(1); })) : left[0];
}

// Of a sparse column, only the side without the zeros can be summed from what is stored.
void RandomCuts::sum_left_sides(Lanes* left) {
    const Sample sample = node_->sample;
    const Targets& targets = problem_.targets;
    // Passes add in another order, so they are not for a column that is alone only because of how threads share a node.
    const bool is_always_alone = !stored_.values && problem_.options.max_features == 1;
    const bool suits_passes = !sample.labels || (targets.outputs == 1 && node_->active_count() <= lanes<double>);
    if (is_always_alone && suits_passes && sample.size >= fewest_rows_in_passes) return sum_lone_left_side(left);

    const Lanes thresholds = load(thresholds_), zero(0);
    const auto missing_left = Mask<double>::from_mask(missing_left_);
    const Mask<double> sums_right(size() < sample.size && thresholds_[0] >= 0);

    channels_.make_room(targets.width);
    Lanes* channels = channels_.data();
    for (const Index channel : node_->active) channels[channel] = zero;
    Lanes weight = zero, rows = zero;
    const Index outputs = sample.labels ? targets.outputs : 0, width = sample.labels ? 0 : targets.width;
    for_each_row([&](Index i, Lanes values) {
        const Mask<double> counts = ((values <= thresholds) | (xsimd::isnan(values) & missing_left)) ^ sums_right;
        const Lanes own = xsimd::select(counts, Lanes(sample.weight(i)), zero);
        weight += own;
        rows = xsimd::incr_if(rows, counts);
        for (Index k = 0; k < outputs; ++k) channels[sample.labels[k * sample.stride + i]] += own;
        for (Index k = 0; k < width; ++k) channels[k] += own * sample.residuals[k * sample.stride + i];
    });

    const Index active = node_->active_count();
    for (Index k = 0; k < active + 2; ++k) {
        const Lanes sum = k < active ? channels[node_->active[k]] : k == active ? weight : rows;
        left[k] = xsimd::select(sums_right, node_->totals[k] - sum, sum);
    }
}

Index RandomCuts::list_sides(Index lane, Entry* list) {
    Index lefts = 0, last_right = size() - 1;
    for_each_row([&](Index i, Lanes values) {
        const double value = values.get(lane);
        const bool goes_left = (value <= thresholds_[lane]) | (std::isnan(value) & missing_goes_left(lane));
        list[lefts] = list[last_right] = make_entry(i, false);
        lefts += goes_left;
        last_right -= !goes_left;
    });
    list[lefts] |= 1;
    return lefts;
}

}  // namespace brisk::tree
