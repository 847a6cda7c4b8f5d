"""Glue for agglomerative clustering."""

from libc.stdint cimport int32_t

from .core cimport Buffer, Call, Context, Dense, Matrix, Span, read_dense, read_matrix, read_span, to_numpy


cdef extern from "cluster/linkage.hpp" nogil:
    cdef enum class LinkageMethod "brisk::cluster::Method":
        single
        complete
        average
        weighted
        ward

    cdef enum class LinkageMetric "brisk::cluster::Metric":
        euclidean
        squared_euclidean
        manhattan
        precomputed
        condensed

    Buffer[double] _linkage "brisk::cluster::linkage"(Context&, const Matrix&, LinkageMethod, LinkageMetric) except +
    Buffer[double] _linkage_along "brisk::cluster::linkage_along"(
        Context&, const Matrix&, Dense[const int32_t], Span[const double], LinkageMethod
    ) except +


cdef LinkageMethod read_method(str name) except *:
    return <LinkageMethod><int>("single", "complete", "average", "weighted", "ward", "centroid", "median").index(name)


def linkage(Call call not None, X, str method, str metric):
    cdef Matrix x = read_matrix(X)
    cdef LinkageMethod rule = read_method(method)
    cdef int measure = ("euclidean", "sqeuclidean", "cityblock", "precomputed", "condensed").index(metric)
    cdef Buffer[double] table
    with nogil:
        table = _linkage(call.context[0], x, rule, <LinkageMetric>measure)
    return to_numpy(table).reshape(-1, 4)


def linkage_along(Call call not None, X, edges, lengths, str method):
    cdef Matrix x = read_matrix(X)
    cdef Dense[const int32_t] ends = read_dense[int32_t](edges)
    cdef Span[const double] spans = read_span[double](lengths)
    cdef LinkageMethod rule = read_method(method)
    cdef Buffer[double] table
    with nogil:
        table = _linkage_along(call.context[0], x, ends, spans, rule)
    return to_numpy(table).reshape(-1, 4)
