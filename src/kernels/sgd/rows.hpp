// One row at a time, in float64, from a matrix in any form.
#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "linalg/owned_matrix.hpp"
#include "sgd/options.hpp"

namespace brisk::sgd {

struct DenseRow {
    const double* values;
    Index size;

    Index column(Index k) const { return k; }
};

// Its columns are distinct, but in any order.
struct SparseRow {
    const double* values;
    const std::int32_t* columns;
    Index size;

    Index column(Index k) const { return columns[k]; }
};

// Points into the matrix where it can, and otherwise converts. A row lasts until the next is read.
class RowReader {
  public:
    explicit RowReader(const Matrix& x, Scaling scaling = {});

    // Calls visitor(read), where read(i) is row i as a DenseRow or a SparseRow.
    template <class Visitor>
    void visit(Visitor visitor) {
        if (x_.is_sparse()) return visitor([this](Index i) { return sparse_row(i); });
        visitor([this](Index i) { return dense_row(i); });
    }

    // Until the next call only these rows will be read, so a row-major copy is made of them.
    void hold(Context& context, Span<const std::int32_t> rows);

    // Shuffled rows are far apart, so ask for each a few rows before it is needed.
    void prefetch(Index i) const;

  private:
    Index place_of(Index i) const { return held_places_.empty() ? i : held_places_[i]; }
    DenseRow dense_row(Index i);
    SparseRow sparse_row(Index i);

    template <class Form>
    SparseRow scaled_sparse_row(const Form& x, Range entries);

    Matrix x_;
    OwnedMatrix held_;                  // where rows are read from: at first, `x_` itself
    Buffer<std::int32_t> held_places_;  // the position there of each row of `x_` that is held
    Scaling scaling_;
    Index bytes_prefetched_;
    std::vector<std::int32_t> centred_;  // the columns whose centre is not 0
    Buffer<std::int32_t> places_;        // the position of each of those among them
    Buffer<double> values_;
    Buffer<std::int32_t> columns_;
};

}  // namespace brisk::sgd
