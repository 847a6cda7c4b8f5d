// The searches that work on a node's rows themselves: stored or unranked values, flags, random cuts and medians.
#include "tree/search.hpp"

namespace brisk::tree {

void Searcher::search_sparse(Index order) {
    const Ranks& ranks = *problem_.ranks;
    const Index number = node_->columns[order];
    const Range stored = ranks.sparse.stored(number);
    // Copies the items that are in the node, with their positions for their rows.
    const auto keep_own = [&](const auto& items, auto& own) {
        own.make_room(node_->sample.size + 1);
        Index count = 0;
        for (Index k = stored.begin; k < stored.end; ++k) {
            auto item = items[k];
            item.row = position_of_row_[item.row];
            own[count] = item;
            count += item.row >= 0;
        }
        return count;
    };
    const Index count =
        ranks.are_spared() ? keep_own(ranks.sparse.unranked, stored_) : keep_own(ranks.sparse.by_column, ranked_);
    if (count == 0) return mark_barren(order);
    if (!ranks.are_spared())
        return search_stored(order, ranks.columns[number], {{ranked_.data(), count}, ranks.values_of(number)});
    search_unranked_stored(order, {stored_.data(), count});
}

void Searcher::search_unranked_stored(Index order, Span<const StoredValue> stored) {
    ranked_.make_room(node_->sample.size);
    values_.make_room(node_->sample.size + 1);
    const Column column = sorter_.rank_stored(stored, ranked_.data(), values_.data());
    search_stored(order, column, {{ranked_.data(), stored.size()}, values_.data()});
}

void Searcher::search_stored(Index order, const Column& column, StoredRows stored) {
    if (problem_.options.random_cuts) {
        Waiting alone;
        alone.add(order);
        search_at_random(alone, stored);
    } else if (search_ranked_rows(order, column, stored.rows)) {
        best_->cut = stored.values[best_->last_left];
    }
}

// The rows with the commoner of two values are left out, as a sparse column's zeros are.
void Searcher::search_flags(Index order) {
    const Index size = node_->sample.size;
    ranks_.make_room(size);
    ranked_.make_room(size);
    problem_.ranks->gather(node_->columns[order], {node_->sample.rows, size}, ranks_.data());
    Column column;
    column.has_missing = column_at(order).has_missing;
    column.zero_rank = 2 * std::count(ranks_.data(), ranks_.data() + size, 1) > size;
    Index count = 0;
    for (Row i = 0; i < size; ++i) {
        ranked_[count] = {ranks_[i], i};
        count += ranks_[i] != column.zero_rank;
    }
    if (count == 0) return mark_barren(order);
    search_ranked_rows(order, column, {ranked_.data(), count});
}

void Searcher::search_unranked(Index order) {
    const Index size = node_->sample.size;
    values_.make_room(size);
    list_.make_room(size);
    const Span<Entry> list(list_.data(), size);
    const double* values = values_.data();
    problem_.ranks->read(node_->columns[order], {node_->sample.rows, size}, values_.data());
    if (std::count(values, values + size, values[0]) == size) return mark_barren(order);
    // Zeros need no sorting, and a dense table of dummies or counts holds little else.
    if (!problem_.uses_medians() && 2 * std::count(values, values + size, 0.0) > size) {
        stored_.make_room(size);
        Index count = 0;
        for (Row i = 0; i < size; ++i) {
            stored_[count] = {values[i], i, 0};
            count += values[i] != 0;
        }
        return search_unranked_stored(order, {stored_.data(), count});
    }
    sorter_.sort(values, list);
    const Index last_left = search_list(order, list, std::isnan(values[position_of(list[0])]));
    if (last_left != none) best_->cut = values[last_left];
}

void Searcher::search_at_random(Waiting& waiting, StoredRows stored) {
    const Index count = std::exchange(waiting.count, 0);
    std::int32_t columns[lanes<double>];
    for (Index k = 0; k < count; ++k) columns[k] = node_->columns[waiting.orders[k]];
    cuts_.draw(*node_, {columns, count}, stored);

    double scores[3][lanes<double>];  // for each direction
    if (cuts_.any_varies() && !problem_.uses_medians()) {
        Lanes* left = sums_.data();
        cuts_.sum_left_sides(left);
        const int widest = !problem_.options.monotonic.empty();
        for (int direction = -widest; direction <= widest; ++direction) {
            store(scores[1 + direction],
                  xsimd::select(scorer_->allows(left), scorer_->score(left, direction), Lanes(no_score)));
        }
    }
    list_.make_room(node_->sample.size);
    const Span<Entry> list(list_.data(), node_->sample.size);
    for (Index k = 0; k < count; ++k) {
        const Index order = waiting.orders[k];
        if (!cuts_.varies(k)) {
            mark_barren(order);
            continue;
        }
        if (problem_.uses_medians()) cuts_.list_sides(k, list.data());
        const int direction = direction_at(order);
        if (!accept(order,
                    problem_.uses_medians() ? medians_.best_cut(list, direction).score : scores[1 + direction][k]))
            continue;
        best_->cut = cuts_.threshold(k);
        best_->missing_left = cuts_.missing_goes_left(k);
        if (problem_.ranks->is_categorical(columns[k])) name_subset(list, cuts_.list_sides(k, list.data()));
    }
}

// Missing values lead the list. They are tried at its end, which is the only place for them on their own,
// and then at its front.
Index Searcher::search_list_by_medians(Index order, Span<const Entry> list, bool has_missing) {
    const Index size = list.size();
    const Index missing = has_missing ? std::find_if(list.begin() + 1, list.end(), starts_rank) - list.begin() : 0;
    Cut cut;
    bool missing_left = false;
    if (missing == 0 || missing == size) {
        cut = medians_.best_cut(list, direction_at(order));
    } else {
        reordered_.make_room(size + missing);
        std::copy_n(list.data(), missing, std::copy_n(list.data(), size, reordered_.data()));
        reordered_[missing] = make_entry(position_of(list[missing]), false);
        const Span<const Entry> at_end(&reordered_[missing], size), at_front(reordered_.data(), size);
        const Cut right = medians_.best_cut(at_end, direction_at(order)),
                  left = medians_.best_cut(at_front, direction_at(order));
        missing_left = left.score > right.score;
        cut = missing_left ? left : right;
        list = missing_left ? at_front : at_end;
    }
    if (cut.score == no_score) mark_barren(order);
    if (!accept(order, cut.score)) return none;
    best_->missing_left = missing_left;
    return position_of(list[cut.lefts - 1]);
}

void Searcher::search_levels_by_medians(Index order, Span<const Entry> list) {
    reordered_.make_room(list.size());
    const Span<const Entry> reordered(reordered_.data(), list.size());
    for (const Index target : node_->active) {
        medians_.order_levels(list, target, reordered_.data());
        const Cut cut = medians_.best_cut(reordered, 0);
        if (accept(order, cut.score)) name_subset(reordered, cut.lefts);
    }
}

// Names the levels on one side of a cut in a list: the side without the missing values, or else the lighter.
void Searcher::name_subset(Span<const Entry> list, Index lefts) {
    const Sample& sample = node_->sample;
    ranks_.make_room(sample.size);
    problem_.ranks->gather(best_->column, {sample.rows, sample.size}, ranks_.data());
    const auto rank_of = [&](Entry entry) { return ranks_[position_of(entry)]; };

    double weight = 0;
    for (Index i = 0; i < lefts; ++i) weight += sample.weight(position_of(list[i]));
    bool names_left = 2 * weight <= node_->weight();
    if (problem_.ranks->columns[best_->column].has_missing) {
        const Entry* missing = std::find_if(list.begin(), list.end(), [&](Entry entry) { return rank_of(entry) == 0; });
        if (missing != list.end()) names_left = missing - list.begin() >= lefts;
    }

    std::vector<bool> is_named(problem_.ranks->columns[best_->column].levels);
    best_->subset.clear();
    for (const Entry entry : list.slice(names_left ? Range{0, lefts} : Range{lefts, list.size()})) {
        if (!is_named[rank_of(entry)]) best_->subset.push_back(rank_of(entry));
        is_named[rank_of(entry)] = true;
    }
    std::sort(best_->subset.begin(), best_->subset.end());
}

}  // namespace brisk::tree
