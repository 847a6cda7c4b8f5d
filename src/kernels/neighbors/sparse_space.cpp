// Sparse rows. A strip is spread into a table with a line for each column that it uses, so that one
// entry of a query meets all of the strip's references in vector lanes. With |.| a row's own key,
//     Euclidean key = |q| + |x| - 2 sum of q_j x_j
//     Manhattan key = |q| + |x| + sum of (abs(q_j - x_j) - abs(q_j) - abs(x_j))
// and both sums run over the entries of q alone. A row's columns may come in any order.
#include <algorithm>
#include <utility>

#include "neighbors/space.hpp"

namespace brisk::neighbors {
namespace {

// Rows in the precision of exact keys. Under the cosine metric they are of unit length, and a row
// of zeros becomes the unit vector along one more column.
struct SparseRows {
    std::vector<Index> starts{0};
    std::vector<std::int32_t> columns;
    std::vector<double> values;

    void read(const Matrix& x, Rows rows, Metric metric) {
        starts.resize(1);
        columns.clear();
        values.clear();
        for (const Index row : rows) {
            x.visit_sparse([&](auto csr) {
                const Range stored = csr.entries(row);
                columns.insert(columns.end(), csr.columns + stored.begin, csr.columns + stored.end);
                values.insert(values.end(), csr.values + stored.begin, csr.values + stored.end);
            });
            const Range added{starts.back(), static_cast<Index>(values.size())};
            if (metric == Metric::cosine && !normalise(Span<double>(values).slice(added))) {
                columns.push_back(static_cast<std::int32_t>(x.cols()));
                values.push_back(1);
            }
            starts.push_back(values.size());
        }
    }

    Index size() const { return static_cast<Index>(starts.size()) - 1; }
    Range entries(Index row) const { return {starts[row], starts[row + 1]}; }
};

class SparseSpace final : public Space {
  public:
    SparseSpace(const Matrix& references, Metric metric, Span<const Rows> strips)
        : Space(metric, strips), references_(references) {
        SparseRows sample;
        sample.read(references, spread_rows(references.rows(), sample_rows), metric);
        std::vector<double> magnitudes;
        for (Index row = 0; row < sample.size(); ++row) {
            magnitudes.push_back(greatest_magnitude(Span<double>(sample.values).slice(sample.entries(row))));
        }
        choose_scale(std::move(magnitudes));
    }

    std::unique_ptr<Scanner> scanner() const override;

  private:
    friend class SparseScanner;

    double term(double difference) const {
        const double scaled = difference * scale_;
        return metric_ == Metric::manhattan ? std::abs(scaled) : scaled * scaled;
    }

    // Scales and rounds each entry of some rows, and writes each row's own key.
    void to_frame(const SparseRows& rows, std::vector<float>& rounded, float* own_keys) const {
        rounded.resize(rows.values.size());
        std::transform(rows.values.begin(), rows.values.end(), rounded.begin(),
                       [scale = scale_](double value) { return static_cast<float>(clamped(value * scale)); });
        for (Index row = 0; row < rows.size(); ++row) {
            double key = 0;
            for (const double value : Span<float>(rounded).slice(rows.entries(row))) {
                key += metric_ == Metric::manhattan ? std::abs(value) : value * value;
            }
            own_keys[row] = static_cast<float>(key);
        }
    }

    const Matrix references_;
};

class SparseScanner final : public Scanner {
  public:
    explicit SparseScanner(const SparseSpace& space) : space_(space), spread_(space.references_.cols() + 1, 0) {}

    void set_queries(const Matrix& queries, Rows rows) override {
        queries_.read(queries, rows, space_.metric_);
        own_keys_.resize(rows.size());
        space_.to_frame(queries_, rounded_, own_keys_.data());
    }

    void set_strip(Index strip) override {
        line_of_.resize(spread_.size());
        for (const Index column : used_columns_) line_of_[column] = 0;
        used_columns_.clear();
        table_.assign(1, Line{});
        references_.read(space_.references_, space_.strip(strip), space_.metric_);
        space_.to_frame(references_, rounded_strip_, strip_keys_.values);
        for (Index i = 0; i < references_.size(); ++i) {
            for (Index e = references_.starts[i]; e < references_.starts[i + 1]; ++e) {
                std::uint32_t& line = line_of_[references_.columns[e]];
                if (line == 0) {
                    line = static_cast<std::uint32_t>(table_.size());
                    table_.emplace_back();
                    used_columns_.push_back(references_.columns[e]);
                }
                table_[line].values[i] = rounded_strip_[e];
            }
        }
    }

    void bound(Rows queries, float* bounds) override {
        for (Index i = 0; i < queries.size(); ++i) {
            float* out = bounds + i * strip_width;
            if (space_.metric_ == Metric::manhattan) {
                bound_one(queries[i], out, [](auto q, auto x) { return abs(q - x) - abs(q) - abs(x); });
            } else {
                bound_one(queries[i], out, [](auto q, auto x) { return -2.0f * q * x; });
            }
        }
    }

    Slack slack(Index query) const override { return slack_for(share(query), own_keys_[query]); }

    // The key is a sum over the reference's entries, plus the part of the query's own key that they
    // do not cover. That part is a difference, so it is summed instead if it would cancel.
    void measure(Index query, Rows references, double* distances) override {
        constexpr double most_cancellation = 64;
        references_.read(space_.references_, references, space_.metric_);
        const SparseRows& rows = references_;
        const Range own = queries_.entries(query);
        double own_key = 0;
        for (Index e = own.begin; e < own.end; ++e)
            own_key += space_.term(spread_[queries_.columns[e]] = queries_.values[e]);
        for (Index i = 0; i < references.size(); ++i) {
            const Range entries = rows.entries(i);
            double key = 0, covered = 0;
            for (Index e = entries.begin; e < entries.end; ++e) {
                key += space_.term(spread_[rows.columns[e]] - rows.values[e]);
                covered += space_.term(spread_[rows.columns[e]]);
            }
            key += own_key - covered;
            const auto for_each_difference = [&](auto add) { differences(own, entries, add); };
            if (!(key * most_cancellation > own_key)) {
                key = 0;
                for_each_difference([&](double difference) { key += space_.term(difference); });
            }
            distances[i] = space_.distance(key, for_each_difference);
        }
        for (Index e = own.begin; e < own.end; ++e) spread_[queries_.columns[e]] = 0;
    }

  private:
    struct alignas(cache_line) Line {
        float values[strip_width] = {};
    };

    float share(Index query) const { return rounding_share(queries_.entries(query).size()); }

    template <class Term>
    void bound_one(Index query, float* bounds, Term term) const {
        constexpr Index vectors = strip_width / lanes<float>;
        Batch<float> sums[vectors];
        std::fill_n(sums, vectors, Batch<float>(0));
        for (Index e = queries_.starts[query]; e < queries_.starts[query + 1]; ++e) {
            const float* line = table_[line_of_[queries_.columns[e]]].values;
            const Batch<float> value(rounded_[e]);
            for (Index v = 0; v < vectors; ++v) sums[v] += term(value, load(line + v * lanes<float>));
        }
        const float own_weight = 1 - share(query);
        for (Index v = 0; v < vectors; ++v) {
            const Batch<float> own = load(strip_keys_.values + v * lanes<float>) + own_keys_[query];
            store(bounds + v * lanes<float>, own * own_weight + sums[v]);
        }
    }

    // Calls add(difference) for each column of a reference, or of the query that is spread.
    template <class Add>
    void differences(Range query, Range reference, Add add) {
        for (Index e = reference.begin; e < reference.end; ++e) {
            add(std::exchange(spread_[references_.columns[e]], 0) - references_.values[e]);
        }
        for (Index e = query.begin; e < query.end; ++e)
            add(std::exchange(spread_[queries_.columns[e]], queries_.values[e]));
    }

    const SparseSpace& space_;
    SparseRows queries_;
    std::vector<float> rounded_;   // for each entry of the queries
    std::vector<float> own_keys_;  // for each query
    Buffer<double> spread_;        // the query being measured, as a dense row; otherwise zeros

    SparseRows references_;  // the last that were laid out or measured
    std::vector<float> rounded_strip_;
    std::vector<Line> table_;  // line 0 is zeros, for the columns that the strip does not use
    std::vector<std::uint32_t> line_of_;
    std::vector<Index> used_columns_;
    Line strip_keys_;
};

std::unique_ptr<Scanner> SparseSpace::scanner() const { return std::make_unique<SparseScanner>(*this); }

}  // namespace

std::unique_ptr<Space> sparse_space(const Matrix& references, Metric metric, Span<const Rows> strips) {
    return std::make_unique<SparseSpace>(references, metric, strips);
}

}  // namespace brisk::neighbors
