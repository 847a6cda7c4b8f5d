"""Glue for the products of Lanczos iteration."""

from .core cimport Buffer, Call, Context, Matrix, Span, read_matrix, read_span, to_numpy


cdef extern from "decomposition/gram_product.hpp" namespace "brisk::decomposition" nogil:
    Buffer[double] column_gram_times(Context&, const Matrix&, Span[const double], Span[const double]) except +
    Buffer[double] row_gram_times(Context&, const Matrix&, Span[const double], Span[const double]) except +


def gram_times(Call call not None, X, centre, vector, *, bint of_rows):
    cdef Matrix x = read_matrix(X)
    cdef Span[const double] c = read_span[double](centre)
    cdef Span[const double] v = read_span[double](vector)
    cdef Buffer[double] product
    with nogil:
        if of_rows:
            product = row_gram_times(call.context[0], x, c, v)
        else:
            product = column_gram_times(call.context[0], x, c, v)
    return to_numpy(product)
