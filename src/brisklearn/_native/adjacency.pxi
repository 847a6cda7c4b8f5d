# Part of graph.pyx: the loops over NetworkX's nested mappings, from a node to a neighbour to an edge's
# attributes. A multigraph has one level more, the bundle of parallel edges by key.

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, isnan


cdef inline attribute(attributes, name, default):
    return (<dict>attributes).get(name, default) if type(attributes) is dict else attributes.get(name, default)


cdef object ABSENT = object()


cdef class Lengths:
    cdef object weight
    cdef bint is_function
    cdef bint bundled
    cdef object admit
    cdef set admitted
    cdef vector[double] values
    cdef readonly bint any_given

    def __cinit__(self, weight, bint bundled, admit):
        self.weight, self.bundled, self.admit = weight, bundled, admit
        self.any_given = self.is_function = callable(weight)
        self.admitted = set()

    # Returns false if the edge is hidden.
    cdef bint append(self, u, v, entry) except -1:
        cdef double length, least = INFINITY
        if self.is_function:
            value = self.weight(u, v, entry)
            if value is None:
                return False
            least = self.convert(u, v, value)
        elif self.bundled:
            for attributes in entry.values():
                length = self.look_up(u, v, attributes)
                if length < least or isnan(length):
                    least = length
        else:
            least = self.look_up(u, v, entry)
        self.values.push_back(least)
        return True

    cdef double look_up(self, u, v, attributes) except? -1:
        value = attribute(attributes, self.weight, ABSENT)
        if value is ABSENT:
            return 1
        self.any_given = True
        return self.convert(u, v, value)

    cdef double convert(self, u, v, value) except? -1:
        if not isinstance(value, (float, int)) and type(value) not in self.admitted:
            self.admit(u, v, value)
            self.admitted.add(type(value))
        return value


cdef inline int32_t number_of(node, dict numbers, list labels) except -1:
    number = numbers.get(node)
    if number is None:
        number = numbers[node] = len(labels)
        labels.append(node)
    return number


def read_adjacency(Call call not None, adjacency, list labels not None, bint directed, Lengths lengths):
    cdef dict numbers = {label: place for place, label in enumerate(labels)}
    cdef vector[int32_t] starts, heads
    cdef vector[double] no_lengths
    starts.push_back(0)
    for u in labels:  # which grows
        PyErr_CheckSignals()
        if lengths is None:
            for v in adjacency[u].keys():
                heads.push_back(number_of(v, numbers, labels))
        else:
            for v, entry in adjacency[u].items():
                if lengths.append(u, v, entry):
                    heads.push_back(number_of(v, numbers, labels))
        starts.push_back(heads.size())

    cdef vector[double]* values = &no_lengths if lengths is None else &lengths.values
    cdef bint symmetric = not directed and lengths is None  # a function or a view can give an edge two lengths
    cdef OwnedGraph rows
    with nogil:
        rows = with_rising_heads(call.context[0], starts, heads, values[0], symmetric)
    return numbers, to_numpy(rows.starts), to_numpy(rows.heads), None if lengths is None else to_numpy(rows.lengths)


def read_tree(entering, root, Index nodes):
    cdef list labels = [root]
    cdef set seen = {root}
    cdef vector[int32_t] starts = [0, 0]
    cdef vector[int32_t] parents
    cdef Index parent = 0
    while parent < len(labels) < nodes:
        PyErr_CheckSignals()
        for v in entering[labels[parent]].keys():
            if v not in seen:
                seen.add(v)
                labels.append(v)
                parents.push_back(parent)
                starts.push_back(parents.size())
        parent += 1
    return labels, to_numpy(starts), to_numpy(parents)


def label_edges(adjacency, dict numbers not None, arcs, values, bint directed):
    cdef Graph graph = read_graph(arcs)
    cdef Span[const double] by_arc = read_span[double](values)
    cdef dict by_edge = {}
    cdef int32_t tail, head
    for u, tail in numbers.items():
        PyErr_CheckSignals()
        for v in adjacency[u].keys():
            head = numbers[v]
            if directed:
                by_edge[u, v] = value_of_arc(graph, by_arc, tail, head)
            elif tail <= head:
                by_edge[u, v] = value_of_arc(graph, by_arc, tail, head) + value_of_arc(graph, by_arc, head, tail)
    return by_edge


# Weights are added by the interpreter's own `sum`, in NetworkX's order, so that they round as they do there.
cdef size_of(entries, weight, bint bundled):
    cdef Index count = 0
    if weight is not None and bundled:
        return sum([attribute(edge, weight, 1) for bundle in entries.values() for edge in bundle.values()])
    if weight is not None:
        return sum([attribute(edge, weight, 1) for edge in entries.values()])
    if not bundled:
        return len(entries)
    for bundle in entries.values():
        count += len(bundle)
    return count


def adjacency_degrees(leaving, entering, weight, bint bundled):
    cdef dict by_node = {}
    for u, row in leaving.items():
        degree = size_of(row, weight, bundled)
        if entering is not None:
            degree = degree + size_of(entering[u], weight, bundled)
        elif u in row:
            degree = degree + size_of({u: row[u]}, weight, bundled)
        by_node[u] = degree
    return by_node
