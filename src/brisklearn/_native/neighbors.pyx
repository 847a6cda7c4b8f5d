"""Glue for the neighbour search."""

from libc.stdint cimport int32_t

from .core cimport Buffer, Call, Context, Index, Matrix, Span, read_matrix, read_span, to_numpy


cdef extern from "neighbors/row_map.hpp" namespace "brisk::neighbors" nogil:
    cdef cppclass RowMap:
        Span[const double] centre
        Span[const double] factors

    Buffer[double] _images "brisk::neighbors::images"(Context&, const Matrix&, const RowMap&) except +


cdef extern from "neighbors/search.hpp" namespace "brisk::neighbors" nogil:
    cdef enum class Metric:
        pass

    cdef enum class Self:
        included
        excluded

    cdef cppclass Request:
        Metric metric
        Index k
        Self self
        Span[const double] radii
        double power
        const RowMap* map
        bint by_radius()

    cdef cppclass Neighbors:
        Buffer[int32_t] rows
        Buffer[double] distances
        Buffer[Index] starts

    Neighbors _search "brisk::neighbors::search"(
        Context&, const Matrix&, Span[const double], const Matrix&, const Request&
    ) except +
    Neighbors _nearest_approximately "brisk::neighbors::nearest_approximately"(
        Context&, const Matrix&, const Matrix&, Index, Metric
    ) except +


cdef extern from "neighbors/kd_tree.hpp" nogil:
    Buffer[double] _plant_tree "brisk::neighbors::plant_tree"(Context&, const Matrix&, Request) except +


# In the order of the enumeration.
METRICS = (
    "euclidean", "cosine", "manhattan", "precomputed", "chebyshev", "minkowski", "hamming", "canberra", "braycurtis",
    "nan_euclidean", "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule",
)


cdef Request read_request(str metric, double power) except *:
    cdef Request request
    request.metric = <Metric><int>METRICS.index(metric)
    request.power = power
    return request


cdef RowMap read_row_map(row_map) except *:
    cdef RowMap result
    centre, factors = row_map
    result.centre = read_span[double](centre)
    result.factors = read_span[double](factors)
    return result


cdef tuple search(Call call, X, tree, row_map, queries, Request request):
    cdef Matrix references = read_matrix(X)
    cdef Matrix asked = read_matrix(X if queries is None else queries)
    cdef Span[const double] blocks
    if tree is not None:
        blocks = read_span[double](tree)
    cdef RowMap mapping
    if row_map is not None:
        mapping = read_row_map(row_map)
        request.map = &mapping
    cdef Neighbors found
    request.self = Self.excluded if queries is None else Self.included
    with nogil:
        found = _search(call.context[0], references, blocks, asked, request)
    return to_numpy(found.rows), to_numpy(found.distances), to_numpy(found.starts) if request.by_radius() else None


def nearest(Call call not None, X, Index k, str metric, queries=None, *, double power=2, tree=None, row_map=None):
    cdef Request request = read_request(metric, power)
    request.k = max(k, 0)
    rows, distances, _ = search(call, X, tree, row_map, queries, request)
    return rows.reshape(-1, k), distances.reshape(-1, k)


def within(Call call not None, X, radii, str metric, queries=None, *, double power=2, tree=None, row_map=None):
    cdef Request request = read_request(metric, power)
    request.radii = read_span[double](radii)
    return search(call, X, tree, row_map, queries, request)


def images(Call call not None, X, row_map):
    cdef Matrix x = read_matrix(X)
    cdef RowMap mapping = read_row_map(row_map)
    cdef Buffer[double] values
    with nogil:
        values = _images(call.context[0], x, mapping)
    return to_numpy(values).reshape(X.shape)


def plant_tree(Call call not None, X, Index k, str metric, *, double power=2):
    cdef Matrix x = read_matrix(X)
    cdef Request request = read_request(metric, power)
    request.k = k
    cdef Buffer[double] tree
    with nogil:
        tree = _plant_tree(call.context[0], x, request)
    return to_numpy(tree) if tree.size() else None


def nearest_approximately(Call call not None, X, Index k, str metric, guide):
    cdef Matrix x = read_matrix(X)
    cdef Matrix image = read_matrix(guide)
    cdef Request request = read_request(metric, 2)
    cdef Neighbors found
    with nogil:
        found = _nearest_approximately(call.context[0], x, image, k, request.metric)
    return to_numpy(found.rows).reshape(-1, k), to_numpy(found.distances).reshape(-1, k)
