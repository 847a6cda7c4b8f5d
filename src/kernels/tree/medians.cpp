#include "tree/medians.hpp"

#include "tree/column_sorter.hpp"

namespace brisk::tree {
namespace {

// Two sides whose weights differ by this share of the whole balance, and the median lies midway between them.
constexpr double balance_slack = 1e-12;
// A few milliseconds of work, even if every link is a miss of the cache.
constexpr Index removals_between_polls = 1 << 14;

}  // namespace

void summarise_medians(const Problem& problem, Node& node) {
    const Sample& sample = node.sample;
    const Index size = sample.size, width = problem.targets.width;
    const double slack = balance_slack * node.weight();
    node.by_target.resize(size * width);
    node.medians.resize(width);
    ColumnSorter sorter;
    double error = 0;
    for (Index target = 0; target < width; ++target) {
        const auto y = [&](Index i) { return problem.targets.values[sample.rows[i] * width + target]; };
        const Span<Entry> sorted(&node.by_target[target * size], size);
        for (Index i = 0; i < size; ++i) sorted[i] = sort_key(sample.residuals[target * sample.stride + i]);
        sorter.sort(sorted, false, y);

        Index middle = 0;
        double balance = 2 * sample.weight(position_of(sorted[0])) - node.weight();
        while (balance < -slack && middle + 1 < size) balance += 2 * sample.weight(position_of(sorted[++middle]));
        const Index upper = middle + (balance <= slack && middle + 1 < size);
        const double low = y(position_of(sorted[middle])), high = y(position_of(sorted[upper]));
        const double median = node.medians[target] = low + (high - low) / 2;
        for (Index i = 0; i < size; ++i) error += sample.weight(i) * std::abs(y(i) - median);
    }
    node.impurity = error / (node.weight() * static_cast<double>(width));
}

void MedianSearch::begin(Context& context, const Node& node, const Scorer& scorer) {
    context_ = &context;
    node_ = &node;
    scorer_ = &scorer;
    const Sample& sample = node.sample;
    const auto size = static_cast<Row>(sample.size);
    links_.make_room((size + 2) * problem_.targets.width);
    place_of_.make_room(size * problem_.targets.width);
    remaining_.make_room(size + 2);
    for (const Index target : node.active) {
        Link* links = &links_[target * (size + 2)];
        links[0] = {0, 0, 0, 1};
        links[size + 1] = {0, 0, size, size + 1};
        for (Row place = 1; place <= size; ++place) {
            const Index i = position_of(node.by_target[target * size + place - 1]);
            links[place] = {sample.residuals[target * sample.stride + i], sample.weight(i), place - 1, place + 1};
            place_of_[target * size + i] = place;
        }
    }
}

// Counting the rows up to the median as positive and the others as negative, `balance` is their weight
// and `moment` their weighted residuals. The median is the first row at which the balance is not negative.
void MedianSearch::sweep(Span<const Entry> list, Index target, bool from_front, double* errors, double* medians) {
    const Index size = list.size();
    Link* links = remaining_.data();
    std::copy_n(&links_[target * (size + 2)], size + 2, links);
    const Row* place_of = &place_of_[target * size];
    const double slack = balance_slack * node_->weight();
    double balance = -node_->weight(), moment = -node_->totals[target];
    const auto count = [&](const Link& link, double times) {
        balance += times * link.weight;
        moment += times * link.weight * link.residual;
    };

    Row median = 0;
    const Index step = from_front ? 1 : -1;
    for (Index i = from_front ? 0 : size - 1, removed = 1; removed < size; ++removed, i += step) {
        if (removed % removals_between_polls == 0) context_->check_interrupt();
        const Row place = place_of[position_of(list[i])];
        const Link gone = links[place];
        links[gone.below].above = gone.above;
        links[gone.above].below = gone.below;
        count(gone, 2 * (place > median) - 1);
        median = place == median ? gone.below : median;
        while (balance < -slack && links[median].above <= size) count(links[median = links[median].above], 2);
        for (; balance - 2 * links[median].weight >= -slack && links[median].below > 0; median = links[median].below) {
            count(links[median], -2);
        }

        const Link& middle = links[median];
        errors[i + from_front] += balance * middle.residual - moment;
        if (medians == nullptr) continue;
        const bool is_between = balance <= slack && middle.above <= size;
        medians[i + from_front] = is_between ? (middle.residual + links[middle.above].residual) / 2 : middle.residual;
    }
}

// The arrays have a cell for each number of rows on the left. Where no cut lies, its error is NaN.
// Errors give way to scores.
Cut MedianSearch::best_cut(Span<const Entry> list, int direction) {
    const Index size = list.size(), stride = padded<double>(size);
    cells_.make_room(4 * stride);
    double *errors = cells_.data(), *weights = errors + stride, *lefts = weights + stride, *rights = lefts + stride;
    const double error_before[] = {std::nan(""), 0};
    double weight = 0;
    for (Index i = 0; i < size; ++i) {
        errors[i] = error_before[starts_rank(list[i])];
        weights[i] = weight;
        weight += node_->sample.weight(position_of(list[i]));
    }
    errors[0] = std::nan("");
    std::fill(errors + size, errors + stride, std::nan(""));
    for (const Index target : node_->active) {
        sweep(list, target, true, errors, direction == 0 ? nullptr : rights);
        sweep(list, target, false, errors, direction == 0 ? nullptr : lefts);
    }

    Leader leader;
    Lanes rows = lane_numbers<double>();
    for (Index i = 0; i < size; i += lanes<double>, rows += static_cast<double>(lanes<double>)) {
        Lanes scores = scorer_->score_of_errors(load(errors + i));
        const Mask<double> allowed = ~xsimd::isnan(scores) & scorer_->allows(load(weights + i), rows);
        if (direction != 0) scores = scorer_->if_monotonic(scores, load(lefts + i), load(rights + i), direction);
        leader.offer(scores, allowed, rows);
        store(errors + i, xsimd::select(allowed, scores, Lanes(no_score)));
    }
    const double score = leader.score();
    if (!(score > forbidden) || scorer_->gain(score) > 0) return {score, leader.number()};

    // Where targets repeat, often no cut moves a median. The first would then peel off one row a level.
    Leader most_even;
    rows = lane_numbers<double>();
    for (Index i = 0; i < size; i += lanes<double>, rows += static_cast<double>(lanes<double>)) {
        const Lanes left_weights = load(weights + i);
        most_even.offer(xsimd::min(left_weights, node_->weight() - left_weights), load(errors + i) == score, rows);
    }
    return {score, most_even.number()};
}

void MedianSearch::order_levels(Span<const Entry> list, Index target, Entry* out) {
    struct Level {
        Range entries;
        double balance = 0;
        Index median_place = 0;
    };
    const Sample& sample = node_->sample;
    std::vector<Level> levels;
    Buffer<Row> level_of(sample.size);
    for (Index i = 0; i < list.size(); ++i) {
        if (starts_rank(list[i])) levels.push_back({{i, i}});
        ++levels.back().entries.end;
        levels.back().balance -= sample.weight(position_of(list[i]));
        level_of[position_of(list[i])] = static_cast<Row>(levels.size() - 1);
    }
    // Equal targets share a place, so that the order of rows does not decide that of levels.
    Index place = 0;
    for (const Entry entry : Span<const Entry>(&node_->by_target[target * sample.size], sample.size)) {
        place += starts_rank(entry);
        Level& level = levels[level_of[position_of(entry)]];
        if (level.balance < 0) level.median_place = place;
        level.balance += 2 * sample.weight(position_of(entry));
    }
    std::sort(levels.begin(), levels.end(), [](const Level& a, const Level& b) {
        return std::pair(a.median_place, a.entries.begin) < std::pair(b.median_place, b.entries.begin);
    });
    for (const Level& level : levels) out = std::copy_n(&list[level.entries.begin], level.entries.size(), out);
}

}  // namespace brisk::tree
