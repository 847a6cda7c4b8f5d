// Given distances, read where they lie: above the diagonal of a square matrix, or condensed into one row.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "cluster/linkage.hpp"
#include "core/errors.hpp"

namespace brisk::cluster {

class Triangle {
  public:
    Triangle(const Matrix& x, Metric form) : x_(x) {
        const bool condensed = form == Metric::condensed;
        const Index n = condensed ? static_cast<Index>(std::sqrt(2 * x.cols())) + 1 : x.rows();
        require(!condensed || (x.rows() == 1 && n * (n - 1) / 2 == x.cols()),
                "A vector is read as the distances between all pairs of rows, but no number of rows has ", x.cols(),
                " pairs. To cluster the values themselves, reshape them to one column.");
        require(condensed || n == x.cols(), "A matrix of distances must be square, but X is ", n, " by ", x.cols(),
                ".");
        x.visit_dense([&](auto values) {
            for (Index i = 0; i < n; ++i) {
                origins_.push_back(condensed ? (i * (2 * n - i - 3) / 2 - 1) * values.col_stride
                                             : i * values.row_stride);
            }
        });
    }

    Index size() const { return static_cast<Index>(origins_.size()); }

    // Calls use(distance), where distance(i, j) is that of rows i < j.
    template <class Use>
    void read(Use use) const {
        x_.visit_dense([&](auto values) {
            use([values, origins = origins_.data()](Index i, Index j) -> double {
                return values.data[origins[i] + j * values.col_stride];
            });
        });
    }

  private:
    Matrix x_;
    std::vector<Index> origins_;  // where each row's column 0 is, or would be
};

}  // namespace brisk::cluster
