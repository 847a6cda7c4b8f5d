// From counts to weights.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/matrix.hpp"
#include "text/rows.hpp"

namespace brisk::text {

enum class Norm { none, l1, l2 };

// The steps, in the order that they are taken.
struct Weighting {
    bool binary = false;      // a count becomes 1
    bool sublinear = false;   // a count c becomes 1 + log c
    bool per_length = false;  // it is divided by the document's length
    Span<const double> idf;   // it is multiplied by its column's; empty if there is none
    Norm norm = Norm::none;   // its row is scaled to unit norm, unless that is zero
};

// Takes every step but `binary` on the counts of one document.
void weigh_row(Span<double> values, const Column* columns, double length, const Weighting& weighting);

// Writes the weights of a sparse matrix of counts, in which a document's length is its row's sum.
// Each row's columns are distinct, and come out sorted. `columns` and `out` have one element for each
// that the matrix stores, and `out` may be its own values.
template <class T>
void weigh(Context& context, const Matrix& counts, const Weighting& weighting, Span<Column> columns, Span<T> out);

// The number of rows in which each column of a sparse matrix is not zero.
Buffer<std::int64_t> document_frequencies(Context& context, const Matrix& counts);

}  // namespace brisk::text
