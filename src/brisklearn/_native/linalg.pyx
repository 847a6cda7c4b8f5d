"""Glue for the shared matrix products."""

import numpy as np

from .core cimport (
    Buffer, Call, Context, Dense, Index, Matrix, Span, read_dense, read_matrix, read_span, to_numpy, write_dense,
)


cdef extern from "linalg/moments.hpp" nogil:
    Buffer[double] _column_means "brisk::column_means"(Context&, const Matrix&, Span[const double]) except +


cdef extern from "linalg/gram.hpp" nogil:
    cdef cppclass BorderedRows "brisk::BorderedRows":
        Matrix x
        Span[const double] centre
        Dense[const double] targets
        Span[const double] weights
        Index cols()

    Buffer[double] _bordered_gram "brisk::gram"(Context&, const BorderedRows&) except +
    Buffer[double] _gram "brisk::gram"(Context&, const Matrix&, Span[const double], Span[const double]) except +


cdef extern from "linalg/affine.hpp" nogil:
    void _affine_map "brisk::affine_map"[T](
        Context&, const Matrix&, Span[const double], const Matrix&, Span[const double], Dense[T]
    ) except +
    void _affine_map_of_columns "brisk::affine_map_of_columns"[T](
        Context&, const Matrix&, Span[const double], const Matrix&, Span[const double], Dense[T]
    ) except +


cdef extern from "linalg/softmax.hpp" nogil:
    cdef cppclass SoftmaxOptions "brisk::SoftmaxOptions":
        bint against_rest, logarithms

    void _softmax "brisk::softmax"[T](Context&, const Matrix&, SoftmaxOptions, Dense[T]) except +


def column_means(Call call not None, X, weights=None):
    cdef Matrix x = read_matrix(X)
    cdef Span[const double] w = read_span[double](weights)
    cdef Buffer[double] means
    with nogil:
        means = _column_means(call.context[0], x, w)
    return to_numpy(means)


def gram(Call call not None, X, weights=None, centre=None):
    cdef Matrix x = read_matrix(X)
    cdef Span[const double] w = read_span[double](weights)
    cdef Span[const double] c = read_span[double](centre)
    cdef Buffer[double] products
    with nogil:
        products = _gram(call.context[0], x, w, c)
    return to_numpy(products).reshape(x.cols(), x.cols())


def bordered_gram(Call call not None, X, Y, weights=None, centre=None):
    cdef BorderedRows rows
    cdef Buffer[double] products
    rows.x = read_matrix(X)
    rows.centre = read_span[double](centre)
    rows.targets = read_dense[double](Y)
    rows.weights = read_span[double](weights)
    with nogil:
        products = _bordered_gram(call.context[0], rows)
    return to_numpy(products).reshape(rows.cols(), rows.cols())


def affine_map(Call call not None, X, B, offset=None, centre=None, dtype=np.float64):
    cdef bint by_columns = getattr(X, "format", None) == "csc"
    cdef Matrix x = read_matrix(X.T if by_columns else X), b = read_matrix(B)
    cdef Span[const double] c = read_span[double](centre)
    cdef Span[const double] shift = read_span[double](offset)
    cdef Dense[float] out32
    cdef Dense[double] out64
    result = np.empty((X.shape[0], b.cols()), dtype)
    if result.itemsize == 4:
        out32 = write_dense[float](result)
        with nogil:
            if by_columns:
                _affine_map_of_columns(call.context[0], x, c, b, shift, out32)
            else:
                _affine_map(call.context[0], x, c, b, shift, out32)
    else:
        out64 = write_dense[double](result)
        with nogil:
            if by_columns:
                _affine_map_of_columns(call.context[0], x, c, b, shift, out64)
            else:
                _affine_map(call.context[0], x, c, b, shift, out64)
    return result


def softmax(Call call not None, scores, *, bint against_rest=False, bint logarithms=False):
    cdef Matrix z = read_matrix(scores)
    cdef SoftmaxOptions options
    cdef Dense[float] out32
    cdef Dense[double] out64
    options.against_rest, options.logarithms = against_rest, logarithms
    result = np.empty((z.rows(), max(z.cols(), 2)), scores.dtype)
    if result.itemsize == 4:
        out32 = write_dense[float](result)
        with nogil:
            _softmax(call.context[0], z, options, out32)
    else:
        out64 = write_dense[double](result)
        with nogil:
            _softmax(call.context[0], z, options, out64)
    return result
