#include "tree/divide.hpp"

#include <array>
#include <cmath>

#include "core/parallel.hpp"

namespace brisk::tree {
namespace {

constexpr Rank missing_key = ~Rank{0};
// A node that is expanded on its own is divided by several threads, if each gets this many rows.
constexpr Index least_rows_a_part = 1 << 13;
constexpr Index most_parts = 64;

// Calls body(part's number, its positions) for each part of a node. Parts begin at whole vectors.
template <class Body>
XSIMD_INLINE void for_each_part(Context& context, Index size, Body body) {
    if (size < 2 * least_rows_a_part) return body(0, Range{0, size});
    const Chunks parts(size, least_rows_a_part, std::min<Index>(context.threads(), most_parts), lanes<Rank>);
    parallel_for(context, parts.size(), [&](Index part, int) { body(part, parts[part]); });
}

constexpr auto powers_of_ten = [] {
    std::array<double, 23> powers{1};  // all that a double holds exactly
    for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = 10 * powers[k - 1];
    return powers;
}();

// Halfway, or the short decimal that halfway misses only by rounding: between 1.9 and 3 it is the
// 2.45 that a user would type. Between neighbouring floats it is the lower.
double threshold_between(double low, double high) {
    const double middle = low / 2 + high / 2, size = std::max(std::abs(low), std::abs(high));
    const int decimals = 13 - std::ilogb(size) * 3 / 10;  // for about 14 digits
    const double scale = powers_of_ten[std::clamp<int>(decimals, 0, powers_of_ten.size() - 1)];
    const double decimal = std::nearbyint(middle * scale) / scale;
    const auto separates = [=](double threshold) { return low <= threshold && threshold < high; };
    if (std::abs(decimal - middle) <= std::numeric_limits<double>::epsilon() * size && separates(decimal))
        return decimal;
    return separates(middle) ? middle : low;
}

bool rounds_across(double value, double threshold) {
    return (static_cast<float>(value) <= threshold) != (value <= threshold);
}

// The first position of `key`, or one at or past `size`. Whole vectors of keys are read.
Index find_key(const Rank* keys, Index size, Rank key) {
    for (Index i = 0; i < size; i += lanes<Rank>) {
        if (const std::uint64_t found = (load(keys + i) == key).mask()) return i + lowest_bit(found);
    }
    return size;
}

// Copies a row's place in a sample, with `share` of its weight.
void copy_row(const Sample& from, Index i, const Sample& to, Index place, Index targets, double share) {
    to.rows[place] = from.rows[i];
    if (from.labels) to.labels[place] = from.labels[i];
    for (Index k = 0; from.residuals && k < targets; ++k) {
        to.residuals[k * to.stride + place] = from.residuals[k * from.stride + i];
    }
    to.weights[place] = from.weights[i] * share;
    to.shares[place] = from.shares[i] * share;
}

// Calls move(position, place, goes_right) for each row, where the left child's places come first.
// `rights` of the rows before this part go right.
template <class Visit>
XSIMD_INLINE void for_each_move(const Rank* keys, Range part, Index rights, Rank last_left, Index left_size,
                                Visit move) {
    for (Index i = part.begin; i < part.end; ++i) {
        const Index goes_right = keys[i] > last_left, left_place = i - rights;
        // Arithmetic, because compilers make a branch of the choice, and it cannot be predicted.
        move(i, left_place + ((left_size + rights - left_place) & -goes_right), goes_right);
        rights += goes_right;
    }
}

}  // namespace

void Divider::divide(Context& context, const Node& parent, Test& test, Node& left, Node& right) {
    test.column = parent.split.column;
    test.subset.clear();
    test.float32_misses = 0;
    keys_.make_room(parent.sample.size + lanes<Rank>);
    const bool by_value = problem_.splits_by_value(test.column);
    Rank last_left = 0;
    const bool has_missing =
        by_value ? apply_to_values(parent, test) : apply_to_ranks(context, parent, test, last_left);

    const bool shares_rows = has_missing && problem_.options.share_missing;
    if (shares_rows) {
        share_rows(parent, last_left, left, right);
    } else {
        move_rows(context, parent, last_left, left, right);
    }
    summarise_children(problem_, parent, left, right, class_weights_);

    bound_children(problem_, parent, problem_.direction(test.column), left, right);
    if (!by_value && std::isfinite(test.threshold)) set_threshold(parent, test);
    test.missing_learnt = has_missing && !shares_rows;
    if (test.subset.empty() && !test.missing_learnt) test.missing_left = left.weight() > right.weight();
}

bool Divider::apply_to_ranks(Context& context, const Node& parent, Test& test, Rank& last_left) {
    const Sample& sample = parent.sample;
    const Column& column = problem_.ranks->columns[test.column];
    for_each_part(context, sample.size, [&](Index, Range part) {
        problem_.ranks->gather(test.column, {sample.rows + part.begin, part.size()}, &keys_[part.begin]);
    });
    const bool has_missing = column.has_missing && find_key(keys_.data(), sample.size, 0) < sample.size;
    last_left = column.categorical ? apply_subset(parent, test) : apply_threshold(parent, test, has_missing);
    return has_missing;
}

// The rows of key 0 go left. The test is the one that ranks would give, but that a random cut stays where it fell.
bool Divider::apply_to_values(const Node& parent, Test& test) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Index size = parent.sample.size;
    values_.make_room(size + lanes<double>);
    double* values = values_.data();
    problem_.ranks->read(test.column, {parent.sample.rows, size}, values);
    store(values + size, Batch<double>(values[0]));

    const double cut = parent.split.cut;
    Batch<double> lows(-infinity), highs(infinity);
    Mask<double> are_missing(false);
    for (Index i = 0; i < size; i += lanes<double>) {
        const Batch<double> value = load(values + i);
        lows = xsimd::select((value <= cut) & (value > lows), value, lows);
        highs = xsimd::select((value > cut) & (value < highs), value, highs);
        are_missing = are_missing | xsimd::isnan(value);
    }
    const double low = xsimd::reduce_max(lows), high = xsimd::reduce_min(highs);
    const bool orders_values = low > -infinity && high < infinity;
    const double threshold = !orders_values                 ? infinity
                             : problem_.options.random_cuts ? cut
                                                            : threshold_between(low, high);
    test.threshold = threshold;
    test.missing_left = orders_values && parent.split.missing_left;

    const Rank key_if_missing = test.missing_left ? 0 : missing_key;
    Rank* keys = keys_.data();
    for (Index i = 0; i < size; ++i) keys[i] = std::isnan(values[i]) ? key_if_missing : values[i] > threshold;
    if (orders_values) test.float32_misses = count_float32_misses(parent, test, low, high);
    return xsimd::any(are_missing);
}

Rank Divider::apply_subset(const Node& parent, Test& test) {
    const Column& column = problem_.ranks->columns[test.column];
    test.threshold = std::nan("");
    test.missing_left = false;
    if (static_cast<Index>(key_of_rank_.size()) < column.levels) key_of_rank_.resize(column.levels, 1);
    for (const Rank rank : parent.split.subset) test.subset.push_back(static_cast<std::int32_t>(column.values[rank]));

    for (const Rank rank : parent.split.subset) key_of_rank_[rank] = 0;
    if (column.has_missing) key_of_rank_[0] = missing_key;
    for (Index i = 0; i < parent.sample.size; ++i) keys_[i] = key_of_rank_[keys_[i]];
    for (const Rank rank : parent.split.subset) key_of_rank_[rank] = 1;
    key_of_rank_[0] = 1;
    return 0;
}

// The threshold lies between the node's own nearest values. Where one side has only the missing
// ones, it is the right side, and the threshold is infinite.
Rank Divider::apply_threshold(const Node& parent, Test& test, bool has_missing) {
    const Sample& sample = parent.sample;
    const Index size = sample.size;
    Rank* keys = keys_.data();

    // Less one, rank 0 wraps round to be the highest key.
    const Rank shift = has_missing && !parent.split.missing_left;
    const Rank last_left = parent.split.last_left - shift;
    const Batch<Rank> lowest(0), highest(missing_key);
    Batch<Rank> belows = lowest, aboves = highest;
    for (Index i = 0; i < size; i += lanes<Rank>) {
        const Batch<Rank> key = load(keys + i) - shift;
        const Mask<Rank> is_row = lane_numbers<Rank>() < static_cast<Rank>(size - i), goes_left = key <= last_left;
        store(keys + i, key);
        belows = xsimd::max(belows, xsimd::select(is_row & goes_left, key, lowest));
        aboves = xsimd::min(aboves, xsimd::select(is_row & ~goes_left, key, highest));
    }
    const Rank below = xsimd::reduce_max(belows), above = xsimd::reduce_min(aboves);
    test.missing_left = has_missing && parent.split.missing_left;
    if (above == missing_key || (test.missing_left && below == 0)) {
        for (Index i = 0; i < size; ++i) keys[i] -= 1 - shift;
        test.missing_left = false;
        test.threshold = std::numeric_limits<double>::infinity();
        return missing_key - 1;
    }

    below_ = locate(parent, below, shift);
    above_ = locate(parent, above, shift);
    test.threshold = 0;
    return last_left;
}

// A value that has to come from the matrix is asked for now, and read once the rows have been moved.
Divider::Neighbour Divider::locate(const Node& parent, Rank key, Rank shift) const {
    const Ranks& ranks = *problem_.ranks;
    if (ranks.values_of(parent.split.column)) return {key + shift, none};
    const Row row = parent.sample.rows[find_key(keys_.data(), parent.sample.size, key)];
    ranks.x.visit_dense([&](auto x) { prefetch(&x(row, parent.split.column)); });
    return {key + shift, row};
}

void Divider::set_threshold(const Node& parent, Test& test) const {
    const Ranks& ranks = *problem_.ranks;
    const Column& column = ranks.columns[test.column];
    const auto value_of = [&](Neighbour neighbour, const double* values) {
        return neighbour.row == none ? values[neighbour.rank] : ranks.value(neighbour.row, test.column);
    };
    const double* values = ranks.values_of(test.column);
    const double low = value_of(below_, values),
                 high = value_of(above_, column.lowest.empty() ? values : column.lowest.data());
    test.threshold = threshold_between(low, high);
    test.float32_misses = count_float32_misses(parent, test, low, high);
}

// If any value rounds across the threshold, one of the nearest two does.
Index Divider::count_float32_misses(const Node& parent, const Test& test, double low, double high) const {
    if (!rounds_across(low, test.threshold) && !rounds_across(high, test.threshold)) return 0;
    const Span<const Row> rows(parent.sample.rows, parent.sample.size);
    return std::count_if(rows.begin(), rows.end(), [&](Row row) {
        return rounds_across(problem_.ranks->value(row, test.column), test.threshold);
    });
}

void Divider::move_rows(Context& context, const Node& parent, Rank last_left, Node& left, Node& right) {
    const Sample from = parent.sample;
    const Rank* keys = keys_.data();
    const Index size = from.size, offset = parent.store->other_half(parent.offset);
    Index lefts[most_parts], part_count = 1;
    for_each_part(context, size, [&](Index number, Range part) {
        Index count = 0;
        for (Index i = part.begin; i < part.end; i += lanes<Rank>) {
            const Mask<Rank> is_row = lane_numbers<Rank>() < static_cast<Rank>(size - i);
            count += count_bits(((load(keys + i) <= last_left) & is_row).mask());
        }
        lefts[number] = count;
        if (part.end == size) part_count = number + 1;
    });
    const Index left_size = std::accumulate(lefts, lefts + part_count, Index{0});

    const Sample to = parent.store->sample(offset, size);
    Move* moves = parent.has_lists ? lists_.moves_of(parent) : nullptr;
    for_each_part(context, size, [&](Index number, Range part) {
        const Index rights = part.begin - std::accumulate(lefts, lefts + number, Index{0});
        for_each_move(keys, part, rights, last_left, left_size, [=](Index i, Index place, Index goes_right) {
            to.rows[place] = from.rows[i];
            if (from.labels) {
                to.labels[place] = from.labels[i];
            } else {
                to.residuals[place] = from.residuals[i];
            }
            if (from.weights) to.weights[place] = from.weights[i];
            if (moves) moves[i] = make_move(place - (left_size & -goes_right), goes_right);
        });
        const auto move_array = [&](const auto* source, auto* target) {
            for_each_move(keys, part, rights, last_left, left_size,
                          [=](Index i, Index place, Index) { target[place] = source[i]; });
        };
        for (Index k = 1; from.labels && k < problem_.targets.outputs; ++k) {
            move_array(from.labels + k * from.stride, to.labels + k * to.stride);
        }
        for (Index k = 1; from.residuals && k < problem_.targets.width; ++k) {
            move_array(from.residuals + k * from.stride, to.residuals + k * to.stride);
        }
        if (from.shares) move_array(from.shares, to.shares);
    });

    for (Node* child : {&left, &right}) {
        child->store = parent.store;
        child->own_store = parent.own_store;
        child->has_lists = parent.has_lists;
        child->offset = child == &left ? offset : offset + left_size;
        child->sample = parent.store->sample(child->offset, child == &left ? left_size : size - left_size);
    }
}

// The children together have more rows than their parent, so each gets a store of its own.
void Divider::share_rows(const Node& parent, Rank last_left, Node& left, Node& right) {
    const Sample& from = parent.sample;
    double known_weights[2] = {0, 0};
    Index known_rows[2] = {0, 0};
    for (Index i = 0; i < from.size; ++i) {
        if (keys_[i] == missing_key) continue;
        known_weights[keys_[i] > last_left] += from.weights[i];
        ++known_rows[keys_[i] > last_left];
    }
    for (const bool is_right : {false, true}) {
        Node& child = is_right ? right : left;
        const Index size = from.size - known_rows[!is_right];
        child.own_store = std::make_shared<SampleStore>();
        child.store = child.own_store.get();
        child.store->make_room(problem_, size);
        child.has_lists = false;
        child.offset = 0;
        child.sample = child.store->sample(0, size);

        const double share = known_weights[is_right] / (known_weights[0] + known_weights[1]);
        for (Index i = 0, place = 0; i < from.size; ++i) {
            const bool is_missing = keys_[i] == missing_key;
            if (!is_missing && (keys_[i] > last_left) != is_right) continue;
            copy_row(from, i, child.sample, place++, problem_.targets.width, is_missing ? share : 1);
        }
    }
}

}  // namespace brisk::tree
