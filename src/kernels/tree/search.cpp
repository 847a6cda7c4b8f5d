#include "tree/search.hpp"

namespace brisk::tree {
namespace {

// Comparing every row with every other beats sorting them, up to this many vectors of rows.
constexpr Index most_rows_to_compare = 5 * lanes<Rank>;
// The table of so many entries of a list stays in the first-level cache.
constexpr Index entries_a_chunk = 256;
// In a shorter list, the bound on a chunk is too loose to rule many out.
constexpr Index fewest_chunks_to_bound = 12;
// Candidates are numbered by chunk and slot, and a chunk may have a slot more than it has entries.
constexpr Index numbers_a_chunk = 2 * entries_a_chunk;
// Passing over a sparse column's value costs about this much less than looking up a row's.
constexpr Index stored_values_a_lookup = 16;
// A tally passes over the rows once an output. From this many, it pays to pick out fewer rows first.
constexpr Index fewest_outputs_for_flags = 4;
// Sparse columns are many and short, so each is fetched while this many before it are searched.
constexpr Index columns_ahead = 4;
// About a millisecond of work.
constexpr Index rows_between_polls = 1 << 20;

// Asks for the stored values of one column, and for where those of a later one are.
XSIMD_INLINE void fetch_sparse(const Ranks& ranks, Index soon, Index later) {
    const SparseRanks& sparse = ranks.sparse;
    prefetch(&sparse.starts[later]);
    if (ranks.are_spared()) return prefetch(sparse.unranked.data() + sparse.starts[soon]);
    prefetch(&ranks.columns[soon]);
    prefetch(sparse.by_column.data() + sparse.starts[soon]);
}

// The position of the last row that a list's candidate sends left.
Index last_position(const Entry* list, Index candidate) {
    Index i = candidate / numbers_a_chunk * entries_a_chunk;
    Index starts_to_pass = candidate % numbers_a_chunk + (i == 0);
    while ((starts_to_pass -= starts_rank(list[i])) >= 0) ++i;
    return position_of(list[i - 1]);
}

}  // namespace

void Searcher::search(Context& context, Node& node, Range part, Split& best) {
    const Scorer scorer(problem_, node);
    node_ = &node;
    scorer_ = &scorer;
    best_ = &best;
    turns_ = Turns(problem_, node);
    sums_.make_room(ThresholdScan::scratch_size(problem_));
    if (problem_.uses_medians()) medians_.begin(context, node, scorer);

    const Sample& sample = node.sample;
    const bool is_sparse = problem_.ranks->x.is_sparse();
    if (is_sparse) {
        if (position_of_row_.empty()) position_of_row_ = Buffer<Row>(problem_.ranks->x.rows(), -1);
        for (Row i = 0; i < sample.size; ++i) position_of_row_[sample.rows[i]] = i;
    }

    Waiting by_rank, small, to_sort, to_cut;
    Index order = turns_.first(node, part);
    for (Index left = part.size(); left > 0 && best.score < scorer.perfect_score(); --left) {
        if (is_sparse && left > 2 * columns_ahead) {
            fetch_sparse(*problem_.ranks, node.columns[turns_.after(order, columns_ahead, part)],
                         node.columns[turns_.after(order, 2 * columns_ahead, part)]);
        }
        switch (way_for(order)) {
            case Way::own_table:
                search_ranks_table(order, own_table(problem_, node).from(column_at(order).first_slot));
                break;
            case Way::list:
                search_ranked_list(order, {lists_.of(node, column_at(order)), sample.size}, nullptr);
                break;
            case Way::by_rank:
                if (by_rank.add(order) == columns_at_once) search_by_rank(by_rank);
                break;
            case Way::small:
                if (small.add(order) == columns_at_once) search_small(small);
                break;
            case Way::sorting:
                if (to_sort.add(order) == columns_at_once) search_by_sorting(to_sort);
                break;
            case Way::sparse:
                search_sparse(order);
                break;
            case Way::flags:
                search_flags(order);
                break;
            case Way::unranked:
                search_unranked(order);
                break;
            case Way::random_cut:
                if (to_cut.add(order) == lanes<double>) search_at_random(to_cut);
                break;
        }
        order = turns_.after(order, 1, part);
        if ((rows_since_poll_ += sample.size + 16) > rows_between_polls) {
            rows_since_poll_ = 0;
            context.check_interrupt();
        }
    }
    if (by_rank.count != 0) search_by_rank(by_rank);
    if (small.count != 0) search_small(small);
    if (to_sort.count != 0) search_by_sorting(to_sort);
    if (to_cut.count != 0) search_at_random(to_cut);

    for (Index i = 0; is_sparse && i < sample.size; ++i) position_of_row_[sample.rows[i]] = -1;
}

Table Searcher::scratch_table(Index slots) {
    const Index stride = stride_for(slots);
    cells_.make_room(stride * problem_.channels());
    const Table table{cells_.data(), stride};
    clear(problem_, *node_, table, slots);
    return table;
}

XSIMD_INLINE Searcher::Way Searcher::way_for(Index order) const {
    const Ranks& ranks = *problem_.ranks;
    const Index rows = node_->sample.size;
    if (ranks.x.is_sparse() && !problem_.uses_medians() &&
        ranks.sparse.stored(node_->columns[order]).size() < stored_values_a_lookup * rows) {
        return Way::sparse;
    }
    if (problem_.options.random_cuts) return Way::random_cut;
    if (ranks.are_spared()) return Way::unranked;
    const Column& column = column_at(order);
    if (node_->has_table() && column.is_packed()) return Way::own_table;
    if (node_->has_lists && column.list != none) return Way::list;
    if (problem_.uses_medians()) return Way::sorting;
    if (column.levels == 2 && !column.categorical && problem_.outputs() >= fewest_outputs_for_flags) return Way::flags;
    if (column.is_packed() && has_few_levels(column)) return Way::by_rank;
    return rows <= most_rows_to_compare ? Way::small : Way::sorting;
}

// Whether scanning the empty slots costs less than finding out which are occupied. The first
// grows with the channels, and the second with the rows until they are sorted instead of compared.
bool Searcher::has_few_levels(const Column& column) const {
    const Index rows = node_->sample.size, channels = node_->active_count() + 2;
    const Index slots_worth = rows * (2 + std::min(rows, most_rows_to_compare) * 4 / lanes<Rank>);
    return (column.levels - padded<double>(rows)) * channels <= slots_worth;
}

void Searcher::search_by_rank(Waiting& waiting) {
    const Index count = std::exchange(waiting.count, 0);
    ColumnPlace places[columns_at_once];
    Index slots = 0;
    for (Index k = 0; k < count; ++k) {
        places[k] = {&column_at(waiting.orders[k]), slots};
        slots += padded<double>(places[k].column->levels);
    }
    const Table table = scratch_table(slots);
    tally_ranks(problem_, node_->sample, {places, count}, table);
    for (Index k = 0; k < count; ++k) search_ranks_table(waiting.orders[k], table.from(places[k].first_slot));
}

// Each step is taken for all the columns in turn, so that no vector load waits on the stores just before it.
void Searcher::search_small(Waiting& waiting) {
    const Sample& sample = node_->sample;
    const Index size = sample.size, stride = padded<double>(size), waited = std::exchange(waiting.count, 0);
    Rank ranks[columns_at_once][most_rows_to_compare], slots[columns_at_once][most_rows_to_compare];
    for (Index k = 0; k < waited; ++k) {
        problem_.ranks->gather(node_->columns[waiting.orders[k]], {sample.rows, size}, ranks[k]);
    }
    Index varying[columns_at_once], count = 0;
    for (Index k = 0; k < waited; ++k) {
        if (count_lower_keys(ranks[k], size, slots[k])) {
            varying[count++] = k;
        } else {
            mark_barren(waiting.orders[k]);
        }
    }
    if (count == 0) return;

    const Table table = scratch_table(count * stride);
    tally(problem_, sample, table, [&](auto row_at) {
        for (Index i = 0; i < size; ++i) {
            const auto add = row_at(i);
            for (Index v = 0; v < count; ++v) add(v * stride + slots[varying[v]][i]);
        }
    });
    for (Index v = 0; v < count; ++v) {
        const Index k = varying[v];
        const Column& column = column_at(waiting.orders[k]);
        const bool has_missing = column.has_missing && std::find(ranks[k], ranks[k] + size, 0) != ranks[k] + size;
        if (!search_table(waiting.orders[k], table.from(v * stride), size, has_missing)) continue;
        if (column.categorical) {
            Rank rank_of_slot[most_rows_to_compare];
            for (Index i = 0; i < size; ++i) rank_of_slot[slots[k][i]] = ranks[k][i];
            name_ranks(column, rank_of_slot);
        } else {
            Rank last_left = 0;
            for (Index i = 0; i < size; ++i)
                last_left = std::max(last_left, slots[k][i] <= best_->last_left ? ranks[k][i] : 0);
            best_->last_left = last_left;
        }
    }
}

// A column is passed over if it cannot reach a score that another is known to.
void Searcher::search_by_sorting(Waiting& waiting) {
    Index varying[columns_at_once], count = 0;
    double floor = no_score;
    for (Index k = 0, waited = std::exchange(waiting.count, 0); k < waited; ++k) {
        const Index order = waiting.orders[k];
        const Column& column = column_at(order);
        Survey& survey = surveys_[count];
        if (!survey.gather(problem_, *node_, node_->columns[order])) {
            mark_barren(order);
            continue;
        }
        varying[count++] = order;
        if (column.categorical || (column.has_missing && survey.has_rank_zero())) continue;
        if (!scorer_->can_bound() || direction_at(order) != 0) continue;
        survey.bound(problem_, *node_, *scorer_, sums_.data());
        floor = std::max(floor, survey.floor());
    }
    for (Index k = 0; k < count; ++k) {
        floor = std::max(floor, best_->score);
        if (surveys_[k].ceiling() < floor) continue;
        // The window decides the order of sums. Unless they are exact, other columns must not affect it.
        surveys_[k].narrow(problem_.sums_are_exact() ? floor : surveys_[k].floor());
        const Span<const RankedRow> sorted = surveys_[k].sort_window(ranked_);
        const bool is_categorical = column_at(varying[k]).categorical;
        if (is_categorical && !problem_.uses_medians()) {
            search_ranked_rows(varying[k], column_at(varying[k]), sorted);
            continue;
        }
        list_.make_room(sorted.size());
        for (Index i = 0; i < sorted.size(); ++i)
            list_[i] = make_entry(sorted[i].row, i == 0 || sorted[i].rank != sorted[i - 1].rank);
        const Span<const Entry> list(list_.data(), sorted.size());
        if (is_categorical) {
            search_levels_by_medians(varying[k], list);
        } else if (!list.empty()) {
            search_ranked_list(varying[k], list, &surveys_[k]);
        }
    }
}

void Searcher::search_ranked_list(Index order, Span<const Entry> list, const Survey* survey) {
    const auto rank_at = [&](Index position) {
        Rank rank;
        problem_.ranks->gather(node_->columns[order], {&node_->sample.rows[position], 1}, &rank);
        return rank;
    };
    const bool has_missing = column_at(order).has_missing && rank_at(position_of(list[0])) == 0;
    const Index last_left = search_list(order, list, has_missing, survey);
    if (last_left != none) best_->last_left = rank_at(last_left);
}

// Slot 0 of a chunk goes on with the last rank of the chunk before, so its own last slot may be incomplete.
Index Searcher::search_list(Index order, Span<const Entry> list, bool has_missing, const Survey* survey) {
    if (problem_.uses_medians()) return search_list_by_medians(order, list, has_missing);
    const Sample& sample = node_->sample;
    ThresholdScan scan(problem_, *node_, *scorer_, sums_.data(), has_missing, direction_at(order));
    const bool bounds_chunks = list.size() >= fewest_chunks_to_bound * entries_a_chunk && scan.can_pass_over();
    for (Index begin = 0; begin < list.size(); begin += entries_a_chunk) {
        const Index end = std::min(begin + entries_a_chunk, list.size()), first_slot = begin == 0 ? -1 : 0;
        if (bounds_chunks && begin > 0) {
            Index of_first_class = 0;
            for (Index i = begin; i < end; ++i)
                of_first_class += sample.labels[position_of(list[i])] == node_->active[0];
            if (scan.pass_over(of_first_class, end - begin, best_->score)) continue;
        }
        const Table table = scratch_table(end - begin + 1 + first_slot);
        if (survey && begin == 0) survey->add_rows_below(problem_, *node_, table);
        Index last_slot = 0;
        tally(problem_, sample, table, [&](auto row_at) {
            Index slot = first_slot;
            for (Index i = begin; i < end; ++i) row_at(position_of(list[i]))(slot += starts_rank(list[i]));
            last_slot = slot;
        });
        scan.feed(table, last_slot + 1, last_slot, begin / entries_a_chunk * numbers_a_chunk);
    }
    if ((survey || bounds_chunks) && !scan.reaches(no_score)) return none;  // the rest of the column may not be barren
    return accept(order, scan) ? last_position(list.data(), best_->last_left) : none;
}

// Gives a slot to each rank of some positions in the sample. The rows left out are a sparse column's zeros.
bool Searcher::search_ranked_rows(Index order, const Column& column, Span<const RankedRow> sorted) {
    const Index count = sorted.size();
    const bool has_zeros = count < node_->sample.size;
    ranks_.make_room(2 * count + 1);
    Rank *slot_of = ranks_.data(), *rank_of_slot = slot_of + count;
    Index slots = 0, zero_slot = none;
    const auto place_zeros = [&] {
        if (has_zeros && zero_slot == none) rank_of_slot[zero_slot = slots++] = column.zero_rank;
    };
    for (Index i = 0; i < count; ++i) {
        if (sorted[i].rank > column.zero_rank) place_zeros();
        rank_of_slot[slots] = sorted[i].rank;
        slots += i == 0 || sorted[i].rank != sorted[i - 1].rank;
        slot_of[i] = static_cast<Rank>(slots - 1);
    }
    place_zeros();

    const Table table = scratch_table(slots);
    tally(problem_, node_->sample, table, [&](auto row_at) {
        for (Index i = 0; i < count; ++i) row_at(sorted[i].row)(slot_of[i]);
    });
    if (has_zeros) {
        for_each_tallied(problem_, *node_, [&](Index k, Index channel) {
            double* cells = table.channel(channel);
            Lanes stored(0);
            for (Index i = 0; i < slots; i += lanes<double>) stored += load(cells + i);
            cells[zero_slot] = node_->totals[k] - xsimd::reduce_add(stored);
        });
    }
    if (!search_table(order, table, slots, column.has_missing && rank_of_slot[0] == 0)) return false;
    name_ranks(column, rank_of_slot);
    return true;
}

void Searcher::search_ranks_table(Index order, Table table) {
    const Column& column = column_at(order);
    search_table(order, table, column.levels, column.has_missing && occupancy(problem_, *node_, table, 0).get(0) > 0);
}

bool Searcher::search_table(Index order, Table table, Index slots, bool has_missing) {
    if (!problem_.ranks->is_categorical(node_->columns[order])) {
        ThresholdScan scan(problem_, *node_, *scorer_, sums_.data(), has_missing, direction_at(order));
        scan.feed(table, slots, slots - 1);
        return accept(order, scan);
    }
    if (!subsets_.gather_levels(problem_, *node_, table, slots, has_missing)) {
        mark_barren(order);
        return false;
    }
    const double score = subsets_.search(*scorer_);
    if (!accept(order, score)) return false;
    subsets_.left_slots(best_->subset);
    return true;
}

// If no threshold leaves enough on both sides of this node, none will in a part of it.
bool Searcher::accept(Index order, const ThresholdScan& scan) {
    if (!scan.reaches(best_->score)) {
        if (!scan.reaches(no_score)) mark_barren(order);
        return false;
    }
    const Leader& winner = scan.winner();
    if (!accept(order, winner.score())) return false;
    best_->last_left = static_cast<Rank>(winner.number());
    best_->missing_left = scan.missing_goes_left();
    return true;
}

// No score counts as more than perfect, so stopping at a perfect one cannot change the result.
bool Searcher::accept(Index order, double score) {
    score = std::min(score, scorer_->perfect_score());
    const Index turn = turns_.of(order, node_->columns[order], score == scorer_->perfect_score());
    if (!(score > forbidden) || !best_->loses_to(score, turn)) return false;
    best_->score = score;
    best_->turn = turn;
    best_->column = node_->columns[order];
    return true;
}

void Searcher::name_ranks(const Column& column, const Rank* rank_of_slot) {
    if (!column.categorical) {
        best_->last_left = rank_of_slot[best_->last_left];
        return;
    }
    for (Rank& slot : best_->subset) slot = rank_of_slot[slot];
}

}  // namespace brisk::tree
