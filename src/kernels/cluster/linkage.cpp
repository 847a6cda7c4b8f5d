#include "cluster/linkage.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "cluster/merges.hpp"
#include "core/errors.hpp"

namespace brisk::cluster {
namespace {

// Rows enough for their median to lie among the rest.
constexpr Index most_median_rows = 31;

// Ward's method measures each pair of centroids several times, and the matrix each pair of rows once.
// With no more rows a column than this, the matrix is also not much larger than the points.
constexpr Index most_matrix_rows_a_column = 8;

// About the median of each column. Centroids are taken from there, so that an offset costs them no digits.
std::vector<double> column_medians(const Matrix& x) {
    const Index count = std::min(x.rows(), most_median_rows);
    std::vector<double> medians(x.cols()), column(count);
    for (Index k = 0; k < x.cols(); ++k) {
        x.visit_dense([&](auto form) {
            for (Index i = 0; i < count; ++i) column[i] = form(i * form.rows / count, k);
        });
        std::nth_element(column.begin(), column.begin() + count / 2, column.end());
        medians[k] = column[count / 2];
    }
    return medians;
}

void restore_units(std::vector<Merge>& merges, double unit) {
    for (Merge& merge : merges) {
        merge.height *= unit;
        require(std::isfinite(merge.height), "Input X holds values so large that their distances are infinite.");
    }
}

LazyRows distances_between(Context& context, const Points& points, Metric metric) {
    return LazyRows(points.size(), [&context, &points, metric](Span<const Index> slots, double* const* targets) {
        Buffer<double> coordinates(slots.size() * points.dimensions());
        const Dense<double> queries = row_major(coordinates.data(), slots.size(), points.dimensions());
        for (Index q = 0; q < slots.size(); ++q) points.copy(slots[q], queries.row(q));
        parallel_for(context, points.slices(slots.size()), [&](Range panels, int) {
            points.sweep(queries, panels, metric, [&](Index q, Index first, Batch<double> sums) {
                store(targets[q] + first, metric == Metric::euclidean ? xsimd::sqrt(sums) : sums);
            });
        });
    });
}

bool is_reducible(Method method) { return method != Method::centroid && method != Method::median; }

std::vector<Merge> merge_in_matrix(Context& context, LazyRows distances, Method method) {
    return (is_reducible(method) ? merge_along_chain : merge_closest_pairs)(context, std::move(distances), method);
}

std::vector<Merge> merge_points(Context& context, const Matrix& x, Method method, Metric metric) {
    require(method != Method::ward || metric == Metric::euclidean, "Ward's method needs Euclidean distances.");
    const bool by_centroids = method == Method::ward && x.rows() > most_matrix_rows_a_column * x.cols();
    Points points(context, x, by_centroids ? column_medians(x) : std::vector<double>());
    const double unit = points.unit();
    std::vector<Merge> merges;
    if (by_centroids) {
        merges = merge_centroids(context, std::move(points));
    } else if (method == Method::single) {
        merges = spanning_tree(context, std::move(points), metric);
    } else {
        merges = merge_in_matrix(context, distances_between(context, points, metric), method);
    }
    restore_units(merges, unit);
    if (metric == Metric::squared_euclidean) restore_units(merges, unit);
    return merges;
}

std::vector<Merge> merge_given(Context& context, const Triangle& distances, Method method) {
    if (method == Method::single) return spanning_tree(context, distances);
    const Index n = distances.size();
    const auto copy = [&](Span<const Index> rows, double* const* targets) {
        parallel_for(context, Chunks(rows.size(), grain_for(2.0 * static_cast<double>(n))), [&](Range some, int) {
            distances.read([&](auto distance) {
                for (Index q = some.begin; q < some.end; ++q) {
                    const Index row = rows[q];
                    double* const target = targets[q];
                    target[row] = 0;
                    for (Index j = 0; j < row; ++j) target[j] = distance(j, row);
                    for (Index j = row + 1; j < n; ++j) target[j] = distance(row, j);
                }
            });
        });
    };
    return merge_in_matrix(context, LazyRows(n, copy), method);
}

void sort_by_height(std::vector<Merge>& merges) {
    std::stable_sort(merges.begin(), merges.end(), [](const Merge& a, const Merge& b) { return a.height < b.height; });
}

// Names the clusters that each merge of n rows joins. A merge within one cluster is passed over.
Buffer<double> number_clusters(Index n, const std::vector<Merge>& merges) {
    std::vector<Index> parents(2 * n - 1), sizes(2 * n - 1, 1);
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](Index node) {
        for (; parents[node] != node; node = parents[node]) parents[node] = parents[parents[node]];
        return node;
    };
    Buffer<double> table(4 * (n - 1));
    Index i = 0;
    for (const Merge& merge : merges) {
        const Index a = root(merge.a), b = root(merge.b);
        if (a == b) continue;
        parents[a] = parents[b] = n + i;
        sizes[n + i] = sizes[a] + sizes[b];
        table[4 * i] = static_cast<double>(std::min(a, b));
        table[4 * i + 1] = static_cast<double>(std::max(a, b));
        table[4 * i + 2] = merge.height;
        table[4 * i + 3] = static_cast<double>(sizes[n + i]);
        ++i;
    }
    require(i == n - 1, "The edges must connect all rows.");
    return table;
}

}  // namespace

Buffer<double> linkage(Context& context, const Matrix& x, Method method, Metric metric) {
    require(!x.is_sparse() && x.stored() > 0, "Clustering needs a dense X that is not empty.");
    require_finite(context, x);
    std::optional<Triangle> given;
    if (metric == Metric::precomputed || metric == Metric::condensed) given.emplace(x, metric);
    const Index n = given ? given->size() : x.rows();
    require(n > 1, "Clustering needs at least 2 rows.");
    context.progress.total = n - 1;
    std::vector<Merge> merges = given ? merge_given(context, *given, method) : merge_points(context, x, method, metric);
    if (is_reducible(method)) sort_by_height(merges);
    return number_clusters(n, merges);
}

Buffer<double> linkage_along(Context& context, const Matrix& x, Dense<const std::int32_t> edges,
                             Span<const double> lengths, Method method) {
    const Index n = x.rows();
    require(!x.is_sparse() && n > 1, "Clustering needs a dense X of at least 2 rows.");
    require(is_reducible(method), "Centroid and median linkage cannot follow edges.");
    require(edges.cols == 2 && (method == Method::ward || lengths.size() == edges.rows),
            "Each edge needs two rows and a length.");
    require_finite(context, x);
    std::vector<Merge> merges(edges.rows);
    for (Index e = 0; e < edges.rows; ++e) {
        const auto [a, b] = std::minmax(edges(e, 0), edges(e, 1));
        merges[e] = {a, b, method == Method::ward ? 0 : lengths[e]};
        require(0 <= a && a < b && b < n, "Edge ", e, " does not run between two rows of X.");
        require(std::isfinite(merges[e].height), "The distance between rows ", a, " and ", b, " is NaN or infinite.");
    }
    context.progress.total = n - 1;
    if (method == Method::single) {
        sort_by_height(merges);  // Kruskal's method
    } else if (method == Method::ward) {
        const Points points(context, x, column_medians(x));
        merges = merge_along_edges(context, n, merges, method, &points);
        restore_units(merges, points.unit());
    } else {
        merges = merge_along_edges(context, n, merges, method, nullptr);
    }
    context.progress.done = n - 1;
    return number_clusters(n, merges);
}

}  // namespace brisk::cluster
