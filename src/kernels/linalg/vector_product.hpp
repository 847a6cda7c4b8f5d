// Products with a single vector, on one thread. The matrix product would waste all lanes but one.
#pragma once

#include "core/matrix.hpp"
#include "core/views.hpp"

namespace brisk {

double inner_product(Span<const double> a, Span<const double> b);

// c = a b, for a row-major `a`. If its rows are shorter than a vector, a whole one is read from each,
// and `b` is padded with zeros.
template <class T>
void multiply_vector(Exactly<Dense<const T>> a, const T* b, T* c);

// c += transpose(a) b. The rows of `a`, and `c`, are padded to whole vectors.
void add_transposed_vector(Dense<const double> a, const double* b, double* c);

// c = a b, for a sparse `a`.
template <class T>
void multiply_sparse_vector(const Matrix& a, const T* b, T* c);

// c += transpose(a) b, for a sparse `a`.
void add_transposed_sparse_vector(const Matrix& a, const double* b, double* c);

}  // namespace brisk
