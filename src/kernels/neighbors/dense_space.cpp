// Dense rows. Euclidean bounds are |q|^2 + |x|^2 - 2 q.x from the shared product, on rows centred
// near the columns' medians, which no offset or outlier can spoil. Exact distances come from differences.
#include <algorithm>
#include <atomic>
#include <optional>
#include <tuple>

#include "core/parallel.hpp"
#include "linalg/padded_matrix.hpp"
#include "neighbors/space.hpp"

namespace brisk::neighbors {
namespace {

// Rows enough that a few outliers cannot move their centre. Exact distances alone need no centre.
constexpr Index frame_rows = 27;

// About how many references a query measures exactly.
constexpr Index measured_a_query = 8;

// Rows read together: their cache misses overlap, and a column-major matrix is read in whole lines.
constexpr Index group_rows = 16;

// A strip's references in float32, as the right-hand factor of a product.
struct PackedStrip {
    Panels<float> panels;
    float own_keys[strip_width] = {};
};

// The scratch space of packing.
struct Staging {
    explicit Staging(Index depth) : exact(group_rows, depth), rounded(strip_width, depth) {}

    PaddedMatrix<double> exact;
    PaddedMatrix<float> rounded;
};

class DenseSpace final : public Space {
  public:
    // A single block of queries meets each strip once, so its scanner packs strips as it comes to them.
    DenseSpace(Context& context, const Matrix& references, const Request& request, Span<const Rows> strips,
               Index queries)
        : Space(request.metric, strips), context_(context), references_(references), map_(request.map),
          depth_(references.cols() + (metric_ == Metric::cosine)), share_(rounding_share(depth_)) {
        choose_frame(queries > most_unbounded_queries ? frame_rows : 1);
        const bool many = queries > most_dense_block;
        if (many || queries * measured_a_query > references.rows()) {
            references.visit_dense([&](auto x) { make_rows_contiguous(x); });
        }
        if (many) pack_all();
    }

    std::unique_ptr<Scanner> scanner() const override;

  private:
    friend class DenseScanner;

    // Exact keys read rows at random, which in any other layout costs a cache miss an element.
    template <class T>
    void make_rows_contiguous(Dense<const T> x) {
        if (x.col_stride == 1) return;
        Buffer<T>& values = std::get<Buffer<T>>(contiguous_) = Buffer<T>(x.rows * x.cols);
        const Dense<T> copy = row_major(values.data(), x.rows, x.cols);
        parallel_for(context_, Chunks(x.rows, grain_for(static_cast<double>(x.cols))),
                     [&](Range rows, int) { copy_rows(x, rows, copy.row_slice(rows)); });
        references_ = copy;
    }

    // Rows in the precision of exact keys. Under the cosine metric they are of unit length, and a
    // row of zeros becomes the unit vector along one more column.
    void read(const Matrix& x, const RowMap* map, Rows rows, PaddedMatrix<double>& out) const {
        const Dense<double> target = out.view().row_slice({0, rows.size()});
        const auto is_gap = [](Index row, Index next) { return next != row + 1; };
        if (std::adjacent_find(rows.begin(), rows.end(), is_gap) == rows.end()) {
            copy_rows(x, Range{rows[0], rows[0] + rows.size()}, target);
        } else {
            copy_rows(x, rows, target);
        }
        if (map) map->apply(target.col_slice({0, x.cols()}));
        if (metric_ != Metric::cosine) return;
        for (Index i = 0; i < rows.size(); ++i) out(i, x.cols()) = normalise({out.row(i), x.cols()}) ? 0 : 1;
    }

    // Centres, scales and rounds a row, and returns its own key.
    float to_frame(const double* row, float* out) const {
        const Batch<double> scale(scale_);
        const double* const centre = centre_.data();
        const bool manhattan = metric_ == Metric::manhattan;
        Batch<double> key(0);
        for (Index j = 0, depth = depth_; j < depth; j += lanes<double>) {
            const Batch<double> coordinates = clamped((load(row + j) - load(centre + j)) * scale);
            coordinates.store_unaligned(out + j);
            key += manhattan ? abs(coordinates) : coordinates * coordinates;
        }
        return static_cast<float>(reduce_add(key));
    }

    // Called on meeting a value that may not be finite, which saves ordinary data a pass.
    void check_references() const {
        if (checked_) return;
        require_finite(context_, references_);
        checked_ = true;
    }

    // The centre is a median of medians of three, so the sample's size is a power of 3.
    void choose_frame(Index sample_size) {
        std::vector<std::int32_t> rows(sample_size);
        for (Index i = 0; i < sample_size; ++i)
            rows[i] = static_cast<std::int32_t>(i * references_.rows() / sample_size);
        PaddedMatrix<double> sample(sample_size, depth_);
        read(references_, map_, rows, sample);
        centre_.resize(sample.stride());
        std::vector<Batch<double>> column(sample_size), greatest(sample_size, 0.0);
        for (Index j = 0; j < depth_; j += lanes<double>) {
            for (Index i = 0; i < sample_size; ++i) column[i] = load(sample.row(i) + j);
            for (Index left = sample_size / 3; left > 0; left /= 3) {
                for (Index i = 0; i < left; ++i) {
                    const Batch<double> a = column[i], b = column[left + i], c = column[2 * left + i];
                    column[i] = max(min(a, b), min(max(a, b), c));
                }
            }
            store(&centre_[j], column[0]);
            for (Index i = 0; i < sample_size; ++i)
                greatest[i] = max(greatest[i], abs(load(sample.row(i) + j) - column[0]));
        }
        std::vector<double> magnitudes;
        for (const Batch<double>& row : greatest) magnitudes.push_back(reduce_max(row));
        choose_scale(std::move(magnitudes));
    }

    void pack(Rows rows, Staging& staging, PackedStrip& packed) const {
        for (Index first = 0; first < rows.size(); first += group_rows) {
            const Rows some = rows.slice({first, std::min(first + group_rows, rows.size())});
            read(references_, map_, some, staging.exact);
            for (Index i = 0; i < some.size(); ++i) {
                packed.own_keys[first + i] = to_frame(staging.exact.row(i), staging.rounded.row(first + i));
                if (!(packed.own_keys[first + i] < least_clamped_key)) check_references();
            }
        }
        packed.panels.reshape(depth_, rows.size());
        for (Index p = 0; p < packed.panels.panel_count(); ++p) {
            const Dense<float> columns = staging.rounded.view().row_slice(packed.panels.columns(p)).transposed();
            copy_rows(columns, Range{0, depth_}, packed.panels.panel(p));
        }
    }

    void pack_all() {
        packed_.resize(strips_.size());
        PerWorker<Staging> staging(context_, [&] { return Staging(depth_); });
        const Chunks chunks(strips_.size(), grain_for(static_cast<double>(strip_width * depth_)));
        parallel_for(context_, chunks, [&](Range strips, int worker) {
            for (Index s = strips.begin; s < strips.end; ++s) pack(strips_[s], staging[worker], packed_[s]);
        });
    }

    Context& context_;
    Matrix references_;
    const RowMap* map_;
    mutable std::atomic<bool> checked_{false};
    std::tuple<Buffer<float>, Buffer<double>> contiguous_;
    const Index depth_;
    const float share_;
    std::vector<double> centre_;
    std::vector<PackedStrip> packed_;  // one a strip, or none
};

// The Manhattan distances from each row of `a` to each column of `b`, in the manner of `multiply`.
void sum_differences(Dense<const float> a, PanelView<float> b, Dense<float> out) {
    constexpr Index height = 8;  // independent sums enough to hide the latency of adding
    for (Index j = 0; j < b.cols; j += lanes<float>) {
        const float* columns = b.data + j / panel_width<float> * b.panel_stride + j % panel_width<float>;
        for (Index first = 0; first < a.rows; first += height) {
            const float* rows[height];
            Batch<float> sums[height];
            for (Index r = 0; r < height; ++r) {
                rows[r] = a.row(std::min(first + r, a.rows - 1));
                sums[r] = 0;
            }
            for (Index k = 0; k < b.depth; ++k) {
                const Batch<float> coordinates = load(columns + k * b.row_stride);
                for (Index r = 0; r < height; ++r) sums[r] += abs(coordinates - rows[r][k]);
            }
            for (Index r = 0; r < height; ++r) store(out.row(std::min(first + r, a.rows - 1)) + j, sums[r]);
        }
    }
}

class DenseScanner final : public Scanner {
  public:
    explicit DenseScanner(const DenseSpace& space) : space_(space), measured_(group_rows, space.depth_) {}

    void set_queries(const Matrix& queries, Rows rows) override {
        if (rows.size() > exact_.rows()) {
            exact_ = PaddedMatrix<double>(rows.size(), space_.depth_);
            rounded_ = PaddedMatrix<float>(rows.size(), space_.depth_);
            picked_ = PaddedMatrix<float>(std::min(rows.size(), most_bounded_queries), space_.depth_);
        }
        space_.read(queries, nullptr, rows, exact_);
        own_keys_.resize(rows.size());
        for (Index i = 0; i < rows.size(); ++i) own_keys_[i] = space_.to_frame(exact_.row(i), rounded_.row(i));
    }

    void set_strip(Index strip) override {
        strip_ = space_.packed_.empty() ? &own_strip_ : &space_.packed_[strip];
        if (strip_ != &own_strip_) return;
        if (!staging_) staging_.emplace(space_.depth_);
        space_.pack(space_.strip(strip), *staging_, own_strip_);
    }

    void bound(Rows queries, float* bounds) override {
        const PanelView<float> strip = strip_->panels.view();
        const Dense<float> out{bounds, queries.size(), strip.cols, strip_width, 1};
        const bool manhattan = space_.metric_ == Metric::manhattan;
        if (manhattan) {
            sum_differences(pick(queries), strip, out);
        } else {
            multiply(pick(queries), strip, out);
        }
        const Batch<float> weight(manhattan ? 1 : -2), own_weight((manhattan ? 0 : 1) - space_.share_);
        const float* strip_keys = strip_->own_keys;
        for (Index i = 0; i < queries.size(); ++i) {
            const Batch<float> query_key(own_keys_[queries[i]]);
            for (Index j = 0; j < strip.cols; j += lanes<float>) {
                float* values = bounds + i * strip_width + j;
                store(values, fma(weight, load(values), own_weight * (query_key + load(strip_keys + j))));
            }
        }
    }

    Slack slack(Index query) const override { return slack_for(space_.share_, own_keys_[query]); }

    void measure(Index query, Rows references, double* distances) override {
        const double* const asked = exact_.row(query);
        const bool is_done = space_.references_.visit_dense([&](auto x) {
            if (x.col_stride != 1 || x.cols < lanes<double> || space_.metric_ == Metric::cosine || space_.map_)
                return false;
            for (const Index row : references) prefetch(x.row(row));
            for (Index i = 0; i < references.size(); ++i) distances[i] = between(asked, x.row(references[i]));
            return true;
        });
        for (Index first = 0; !is_done && first < references.size(); first += group_rows) {
            const Rows some = references.slice({first, std::min(first + group_rows, references.size())});
            space_.read(space_.references_, space_.map_, some, measured_);
            for (Index i = 0; i < some.size(); ++i) distances[first + i] = between(asked, measured_.row(i));
        }
    }

  private:
    // The rows must be at least a vector long, or padded. Their last vector overlaps the one before.
    template <class T>
    double between(const double* q, const T* x) const {
        const Batch<double> scale(space_.scale_);
        const Index last = std::max<Index>(space_.depth_ - lanes<double>, 0);
        const auto key_by = [&](auto term) {
            const auto terms = [&](Index j) { return term((load(q + j) - load_as<double>(x + j)) * scale); };
            Batch<double> sums(0);
            Index j = 0;
            for (; j < last; j += lanes<double>) sums += terms(j);
            const Mask<double> is_new = lane_numbers<double>() >= static_cast<double>(j - last);
            return reduce_add(sums + select(is_new, terms(last), Batch<double>(0)));
        };
        const double key = space_.metric_ == Metric::manhattan ? key_by([](auto d) { return abs(d); })
                                                               : key_by([](auto d) { return d * d; });
        if (!std::isfinite(key)) space_.check_references();
        return space_.distance(key, [&](auto add) {
            for (Index j = 0; j < space_.depth_; ++j) add(q[j] - x[j]);
        });
    }

    // Some queries, in rising order, as the rows of one matrix.
    Dense<const float> pick(Rows queries) {
        const Range spanned{queries[0], queries[queries.size() - 1] + 1};
        if (spanned.size() == queries.size()) return rounded_.view().row_slice(spanned);
        for (Index i = 0; i < queries.size(); ++i)
            std::copy_n(rounded_.row(queries[i]), rounded_.stride(), picked_.row(i));
        return picked_.view().row_slice({0, queries.size()});
    }

    const DenseSpace& space_;
    const PackedStrip* strip_ = nullptr;
    PackedStrip own_strip_;
    std::optional<Staging> staging_;
    PaddedMatrix<double> exact_;
    PaddedMatrix<float> rounded_;
    std::vector<float> own_keys_;
    PaddedMatrix<float> picked_;
    PaddedMatrix<double> measured_;
};

std::unique_ptr<Scanner> DenseSpace::scanner() const { return std::make_unique<DenseScanner>(*this); }

}  // namespace

std::unique_ptr<Space> dense_space(Context& context, const Matrix& references, const Request& request,
                                   Span<const Rows> strips, Index queries) {
    return std::make_unique<DenseSpace>(context, references, request, strips, queries);
}

}  // namespace brisk::neighbors
