#include "neighbors/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace brisk::neighbors {
namespace {

// Smaller cells would leave the product's tiles part empty.
constexpr Index least_cell_rows = 128;

// Rows probe as many cells as would have found this share of the trial's neighbours, within limits
// that cover the trial's own error and keep the search of structureless data from being quadratic.
constexpr double wanted_recall = 0.995;
constexpr Index least_probes = 12;
constexpr Index most_candidates = 32'768;
constexpr Index most_candidates_a_neighbor = 32;  // if that is more

// A pair costs up to this many times as much in a probe as in an exact search, whose blocks are full.
constexpr Index cost_of_probing = 3;

// The centres need only be roughly right: more rows or rounds than these gain little recall.
constexpr Index training_rows_a_cell = 32;
constexpr int lloyd_rounds = 4;

// Some rows of a matrix, as a matrix.
class Sample {
  public:
    Sample(const Matrix& x, Span<const std::int32_t> rows)
        : values_(rows.size() * x.cols()), view_(row_major(values_.data(), rows.size(), x.cols())) {
        copy_rows(x, rows, view_);
    }

    Dense<double> view() const { return view_; }

  private:
    Buffer<double> values_;
    Dense<double> view_;
};

// For each row, the `count` nearest centres.
Buffer<std::int32_t> nearest_cells(Context& context, Dense<double> centres, const Matrix& rows, Index count) {
    return search(context, centres, {}, rows, {Metric::euclidean, count}).rows;
}

// Moves each centre to the mean of the rows that are nearest to it.
void lloyd_round(Context& context, Dense<double> rows, Dense<double> centres) {
    const Buffer<std::int32_t> closest = nearest_cells(context, centres, rows, 1);
    std::vector<Index> counts(centres.rows);
    for (Index i = 0; i < rows.rows; ++i) {
        double* centre = centres.row(closest[i]);
        const double share = 1.0 / static_cast<double>(++counts[closest[i]]);
        for (Index j = 0; j < rows.cols; ++j) centre[j] = (1 - share) * centre[j] + share * rows.row(i)[j];
    }
}

// The fewest probes, up to `most`, with which the trial's rows reach the recall wanted.
Index probes_needed(Context& context, const Matrix& guide, Dense<double> centres, const Trial& trial, Index most) {
    const Buffer<std::int32_t> probed = nearest_cells(context, centres, Sample(guide, trial.rows).view(), most);
    const Buffer<std::int32_t> homes = nearest_cells(context, centres, Sample(guide, trial.found.rows).view(), 1);
    std::vector<Index> needed(homes.size());
    for (Index i = 0; i < homes.size(); ++i) {
        const std::int32_t* first = &probed[i / trial.k * most];
        needed[i] = std::find(first, first + most - 1, homes[i]) - first + 1;
    }
    const auto quantile = needed.begin() + static_cast<Index>(wanted_recall * static_cast<double>(needed.size()));
    std::nth_element(needed.begin(), quantile, needed.end());
    return std::min(std::max(*quantile, least_probes), most);
}

}  // namespace

std::vector<std::int32_t> random_rows(Index rows, Index count) {
    std::vector<std::int32_t> picked(rows);
    std::iota(picked.begin(), picked.end(), 0);
    Random(0).shuffle(Span<std::int32_t>(picked));
    picked.resize(std::min(rows, count));
    return picked;
}

std::optional<Cells> divide_into_cells(Context& context, const Matrix& guide, const Trial& trial) {
    // With about sqrt(n) cells of about sqrt(n) rows, neither choosing cells nor scanning them is quadratic.
    const Index n = guide.rows();
    const Index cell_rows = std::max(least_cell_rows, static_cast<Index>(std::sqrt(n) / 4));
    const Index count = ceil_div(n, cell_rows);

    // The trial's rows are the first of the same shuffle, and must not be favoured as seeds.
    std::vector<std::int32_t> rows = random_rows(n, n);
    std::reverse(rows.begin(), rows.end());
    const Sample training(guide, {rows.data(), std::min(n, count * training_rows_a_cell)});
    const Sample centres(guide, {rows.data(), count});
    for (int round = 0; round < lloyd_rounds; ++round) lloyd_round(context, training.view(), centres.view());

    const Index candidates = std::max(most_candidates, most_candidates_a_neighbor * trial.k);
    const Index most_probes = std::min(count, std::max(least_probes, candidates / cell_rows));
    Cells cells;
    cells.probes = probes_needed(context, guide, centres.view(), trial, most_probes);
    if (cells.probes * cost_of_probing >= count) return std::nullopt;
    cells.probed = nearest_cells(context, centres.view(), guide, cells.probes);
    cells.members.resize(count);
    for (std::int32_t row = 0; row < n; ++row) cells.members[cells.probed[row * cells.probes]].push_back(row);
    return cells;
}

}  // namespace brisk::neighbors
