"""Glue for the graph kernels."""

from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from .core cimport Buffer, Call, Context, Index, Span, read_span, to_numpy, write_span


cdef extern from "Python.h":
    int PyGC_Disable()
    int PyGC_Enable()


cdef extern from "graph/graph.hpp" namespace "brisk::graph" nogil:
    cdef cppclass Graph:
        pass

    cdef cppclass OwnedGraph:
        Buffer[int32_t] starts
        Buffer[int32_t] heads
        Buffer[double] lengths

    cdef cppclass Ties:
        double exact_below
        double tolerance

    Graph checked_graph(Span[const int32_t], Span[const int32_t], Span[const double]) except +
    int32_t _find_unmatched_arc "brisk::graph::find_unmatched_arc"(Context&, const Graph&, Ties) except +


cdef extern from "graph/passes.hpp" namespace "brisk::graph" nogil:
    cdef struct LengthRange:
        double least
        double greatest
        bint all_whole

    LengthRange _range_of "brisk::graph::range_of"(Span[const double])
    OwnedGraph with_rising_heads(Context&, vector[int32_t]&, vector[int32_t]&, vector[double]&, bint) except +
    OwnedGraph _induced_subgraph "brisk::graph::induced_subgraph"(const Graph&, Span[const int32_t]) except +
    double value_of_arc(const Graph&, Span[const double], int32_t, int32_t) except +
    Buffer[double] _add_opposites "brisk::graph::add_opposites"(Context&, const Graph&, Span[const double]) except +
    Buffer[double] _degrees "brisk::graph::degrees"(const Graph&, bint) except +


cdef extern from "graph/betweenness.hpp" namespace "brisk::graph" nogil:
    cdef enum class Flow:
        through_nodes
        touching_nodes
        along_arcs

    cdef struct Share:
        Index index
        Index count

    cdef cppclass Tallies:
        pass

    Tallies _betweenness "brisk::graph::betweenness"(
        Context&, const Graph&, Span[const int32_t], Flow, Ties, Share
    ) except +
    Buffer[double] _add_shares "brisk::graph::add_shares"(const vector[Span[int64_t]]&) except +


cdef extern from "graph/closeness.hpp" namespace "brisk::graph" nogil:
    Buffer[double] _closeness "brisk::graph::closeness"(Context&, const Graph&, Span[const int32_t], Index) except +


cdef extern from "graph/cliques.hpp" namespace "brisk::graph" nogil:
    cdef cppclass Cliques:
        vector[int32_t] sizes
        vector[int32_t] members

    cdef cppclass _CliqueStream "brisk::graph::CliqueStream":
        _CliqueStream(Context&, const Graph&) except +
        Cliques next(Context&) except +


cdef Graph read_graph(arcs) except *:
    return checked_graph(
        read_span[int32_t](arcs.starts), read_span[int32_t](arcs.heads), read_span[double](arcs.lengths)
    )


cdef Ties read_ties(arcs) except *:
    cdef Ties ties
    ties.exact_below, ties.tolerance = arcs.exact_below, arcs.tolerance
    return ties


cdef score(Call call, arcs, sources, Flow flow, Share share):
    cdef Graph graph = read_graph(arcs)
    cdef Ties ties = read_ties(arcs)
    cdef Span[const int32_t] nodes = read_span[int32_t](sources)
    cdef Tallies scores
    with nogil:
        scores = _betweenness(call.context[0], graph, nodes, flow, ties, share)
    return to_numpy(scores)


def find_unmatched_arc(Call call not None, arcs):
    cdef Graph graph = read_graph(arcs)
    cdef Ties ties = read_ties(arcs)
    cdef int32_t arc
    with nogil:
        arc = _find_unmatched_arc(call.context[0], graph, ties)
    return None if arc < 0 else arc


def range_of(lengths):
    cdef LengthRange found = _range_of(read_span[double](lengths))
    return found.least, found.greatest, found.all_whole


def induced_subgraph(arcs, nodes):
    cdef OwnedGraph part = _induced_subgraph(read_graph(arcs), read_span[int32_t](nodes))
    return to_numpy(part.starts), to_numpy(part.heads)


def add_opposites(Call call not None, arcs, values):
    cdef Graph graph = read_graph(arcs)
    cdef Span[const double] by_arc = read_span[double](values)
    cdef Buffer[double] sums
    with nogil:
        sums = _add_opposites(call.context[0], graph, by_arc)
    return to_numpy(sums)


def degrees(arcs, bint directed):
    cdef Graph graph = read_graph(arcs)
    cdef Buffer[double] sums
    with nogil:
        sums = _degrees(graph, directed)
    return to_numpy(sums)


def node_betweenness(Call call not None, Index share, Index shares, arcs, sources, bint endpoints):
    return score(call, arcs, sources, Flow.touching_nodes if endpoints else Flow.through_nodes, Share(share, shares))


def arc_betweenness(Call call not None, Index share, Index shares, arcs, sources):
    return score(call, arcs, sources, Flow.along_arcs, Share(share, shares))


def add_shares(list tallies):
    cdef vector[Span[int64_t]] shares
    cdef Buffer[double] scores
    for share in tallies:
        shares.push_back(write_span[int64_t](share))
    with nogil:
        scores = _add_shares(shares)
    return to_numpy(scores)


def closeness(Call call not None, arcs, targets, Index possible_others):
    cdef Graph graph = read_graph(arcs)
    cdef Span[const int32_t] nodes = read_span[int32_t](targets)
    cdef Buffer[double] scores
    with nogil:
        scores = _closeness(call.context[0], graph, nodes, possible_others)
    return to_numpy(scores)


cdef list as_lists(const Cliques& cliques, tuple labels):
    cdef const int32_t* member = cliques.members.data()
    cdef list lists = []
    cdef size_t i
    cdef Index place
    for i in range(cliques.sizes.size()):
        clique = PyList_New(cliques.sizes[i])
        for place in range(cliques.sizes[i]):
            label = labels[member[place]]
            Py_INCREF(label)
            PyList_SET_ITEM(clique, place, label)
        member += cliques.sizes[i]
        lists.append(clique)
    return lists


cdef class CliqueStream:
    cdef _CliqueStream* stream
    cdef tuple labels

    def __cinit__(self, Call call not None, arcs, tuple labels not None):
        cdef Graph graph = read_graph(arcs)
        self.labels = labels
        with nogil:
            self.stream = new _CliqueStream(call.context[0], graph)

    def __dealloc__(self):
        del self.stream

    def next_batch(self, Call call not None):
        cdef Cliques cliques
        with nogil:
            cliques = self.stream.next(call.context[0])
        # Every few hundred new lists would start the collector, which would find nothing to free
        # and take longer than the search. No other code runs before it is switched on again.
        cdef bint was_collecting = PyGC_Disable()
        try:
            return as_lists(cliques, self.labels)
        finally:
            if was_collecting:
                PyGC_Enable()


include "adjacency.pxi"
