// Columns with few distinct values are ranked in one pass, through a hash table of those values.
#include "core/parallel.hpp"
#include "tree/rank_stages.hpp"

namespace brisk::tree {
namespace {

// A table of counts beats a sorted list while it has far fewer slots than the list has entries.
constexpr Index rows_a_level = 16;
constexpr Index least_level_limit = 257;  // a byte's values, and NaN
constexpr Index greatest_level_limit = 4096;
// With so many slots for each value, nearly every look-up ends at its first.
constexpr Index slots_a_value = 16;
// A task reads a cache line or more of each row, and this many rows stay cached between its columns.
constexpr Index most_columns_a_task = 16;
constexpr Index rows_a_tile = 512;

// Numbers the distinct bit patterns from 1, in the order that they come.
class Dictionary {
  public:
    explicit Dictionary(Index limit)
        : limit_(limit), shift_(64 - bit_width(limit * slots_a_value / 2)), slots_(Index{1} << (64 - shift_), 0),
          patterns_(limit + 1) {}

    bool overflowed() const { return size_ > limit_; }

    template <class T>
    void encode(const T* values, Index stride, Index count, std::uint16_t* codes) {
        const std::uint16_t* slots = slots_.data();
        const std::uint64_t* patterns = patterns_.data();
        const int shift = shift_;
        for (Index i = 0; i < count; ++i) {
            const double value = values[i * stride];
            std::uint64_t pattern;
            std::memcpy(&pattern, &value, sizeof pattern);
            const auto slot = static_cast<Index>((pattern ^ pattern >> 29) * 0x9e3779b97f4a7c15 >> shift);
            std::uint16_t code = slots[slot];
            if (code == 0 || patterns[code] != pattern) {
                code = probe(pattern, slot);
                if (overflowed()) return;
            }
            codes[i] = code;
        }
    }

    // The value of each code.
    void list_values(std::vector<double>& values) const {
        values.resize(size_);
        std::memcpy(values.data(), &patterns_[1], size_ * sizeof(double));
    }

  private:
    std::uint16_t probe(std::uint64_t pattern, Index slot) {
        for (; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
            if (patterns_[slots_[slot]] == pattern) return slots_[slot];
        }
        if (++size_ > limit_) return 0;
        patterns_[size_] = pattern;
        return slots_[slot] = static_cast<std::uint16_t>(size_);
    }

    Index limit_;
    Index size_ = 0;
    int shift_;
    Buffer<std::uint16_t> slots_;
    Buffer<std::uint64_t> patterns_;
};

template <class T>
void encode_columns(Context& context, Dense<const T> x, Span<Dictionary> dictionaries, Span<CodedColumn> coded) {
    for (Index row = 0; row < x.rows; row += rows_a_tile) {
        context.check_interrupt();
        for (Index j = 0; j < x.cols; ++j) {
            if (dictionaries[j].overflowed()) continue;
            dictionaries[j].encode(&x(row, j), x.row_stride, std::min(rows_a_tile, x.rows - row), coded[j].codes + row);
        }
    }
}

// A thread's last step for a column, from the values that its codes stand for.
class CodeRanker {
  public:
    // Equal values share a rank, such as zeros of either sign, or NaNs of any pattern.
    void rank(Column& column, CodedColumn& coded) {
        list_.resize(values.size());
        sorter_.sort(values.data(), list_);
        column.levels = std::count_if(list_.begin(), list_.end(), starts_rank);
        column.values.resize(column.levels);
        coded.rank_of_code.resize(values.size() + 1);
        Index rank = -1;
        for (const Entry entry : list_) {
            rank += starts_rank(entry);
            column.values[rank] = values[position_of(entry)];
            coded.rank_of_code[position_of(entry) + 1] = static_cast<std::uint16_t>(rank);
        }
        column.has_missing = std::isnan(column.values[0]);
    }

    std::vector<double> values;  // from code 1

  private:
    ColumnSorter sorter_;
    std::vector<Entry> list_;
};

// So few rows sort sooner than they hash, so each is its own code.
void rank_short_columns(Range part, Ranks& ranks, Span<CodedColumn> coded) {
    std::vector<Row> rows(ranks.x.rows());
    std::iota(rows.begin(), rows.end(), 0);
    CodeRanker ranker;
    ranker.values.resize(rows.size());
    for (Index j = part.begin; j < part.end; ++j) {
        ranks.read(j, rows, ranker.values.data());
        std::iota(coded[j].codes, coded[j].codes + rows.size(), std::uint16_t{1});
        ranker.rank(ranks.columns[j], coded[j]);
    }
}

}  // namespace

void rank_by_hashing(Context& context, const RankOptions& options, Ranks& ranks, Span<CodedColumn> coded) {
    const Index rows = ranks.x.rows(), columns = ranks.x.cols();
    const Index limit = std::min(rows, std::clamp(rows / rows_a_level, least_level_limit, greatest_level_limit));
    const bool is_short = rows <= most_keys_to_compare && (options.max_bins == 0 || rows <= options.max_bins);
    const Index threaded_width = std::max(columns / context.threads(), grain_for(static_cast<double>(rows)));
    const Index tasks = ceil_div(columns, std::min(threaded_width, most_columns_a_task));
    parallel_for(context, Chunks(columns, 1, tasks), [&](Range part, int) {
        if (is_short) return rank_short_columns(part, ranks, coded);
        CodeRanker ranker;
        std::vector<Dictionary> dictionaries;
        for (Index j = part.begin; j < part.end; ++j) {
            const bool binned = options.max_bins != 0 && !ranks.columns[j].categorical;
            dictionaries.emplace_back(binned ? std::min(limit, options.max_bins) : limit);
        }
        ranks.x.visit_dense(
            [&](auto x) { encode_columns(context, x.col_slice(part), dictionaries, coded.slice(part)); });
        for (Index j = part.begin; j < part.end; ++j) {
            const Dictionary& dictionary = dictionaries[j - part.begin];
            if (dictionary.overflowed()) continue;
            dictionary.list_values(ranker.values);
            ranker.rank(ranks.columns[j], coded[j]);
        }
    });
}

}  // namespace brisk::tree
