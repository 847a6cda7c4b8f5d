"""Glue for the tree kernels."""

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp cimport bool as cbool
from libcpp.utility cimport move
from libcpp.vector cimport vector

import numpy as np

from .core cimport Buffer, Call, Context, Index, Matrix, Span, read_matrix, read_span, to_numpy, write_span


cdef extern from "tree/grow.hpp" namespace "brisk::tree" nogil:
    Tree grow_tree(Context&, const Matrix&, Span[const cbool], const Targets&, const GrowthOptions&, uint64_t) except +


cdef extern from "tree/cross_validate.hpp" namespace "brisk::tree" nogil:
    cdef cppclass ValidatedTree:
        Tree tree
        vector[double] errors

    ValidatedTree _cross_validate "brisk::tree::cross_validate"(
        Context&, const Matrix&, Span[const cbool], const Targets&, const GrowthOptions&, Span[const int32_t], Index
    ) except +


cdef extern from "tree/prune.hpp" namespace "brisk::tree" nogil:
    cdef enum class MdlStrategy:
        full
        partial
        hybrid

    cdef cppclass WeakestLinks:
        vector[double] alphas
        vector[double] rises

    Tree _collapse "brisk::tree::collapse"(TreeView, Index, Span[const int32_t]) except +
    Tree _prune_by_mdl "brisk::tree::prune_by_mdl"(TreeView, Index, MdlStrategy) except +
    WeakestLinks find_weakest_links(TreeView, Index) except +


cdef extern from "tree/predict.hpp" namespace "brisk::tree" nogil:
    cdef cppclass Paths:
        Buffer[int64_t] starts
        Buffer[int32_t] nodes

    Buffer[int32_t] find_leaves(Context&, TreeView, const Matrix&) except +
    Buffer[double] predict_values(Context&, TreeView, const Matrix&, cbool) except +
    Buffer[int32_t] find_depths(TreeView, Index) except +
    Paths trace_paths(Context&, TreeView, const Matrix&) except +


cdef int read_growth(object growth, GrowthOptions& options) except -1:
    criteria = ("squared_error", "entropy", "poisson", "absolute_error")
    options.criterion = <Criterion><int>criteria.index(growth.criterion)
    options.min_samples_split = growth.min_samples_split
    options.min_samples_leaf = growth.min_samples_leaf
    options.min_weight_fraction_leaf = growth.min_weight_fraction_leaf
    options.min_impurity_decrease = growth.min_impurity_decrease
    options.ccp_alpha = growth.ccp_alpha
    options.best_first = growth.best_first
    options.share_missing = growth.share_missing
    options.random_cuts = growth.random_cuts
    options.monotonic = growth.monotonic
    if growth.max_depth is not None:
        options.max_depth = growth.max_depth
    if growth.max_features is not None:
        options.max_features = growth.max_features
    if growth.max_leaf_nodes is not None:
        options.max_leaf_nodes = growth.max_leaf_nodes
    return 0


cdef int read_targets(object given, Targets& targets) except -1:
    targets.labels = read_span[int32_t](given.labels)
    targets.values = read_span[double](given.values)
    targets.width = given.width
    targets.weights = read_span[double](given.weights)
    targets.outputs = given.outputs
    return 0


cdef int read_tree(object arrays, TreeView* view) except -1:
    words, values, subsets = arrays
    view[0] = view_tree(read_span[uint64_t](words), read_span[double](values), read_span[int32_t](subsets))
    return 0


cdef tuple tree_to_numpy(Tree& tree):
    cdef NodeWords words
    words.nodes = move(tree.nodes)
    return to_numpy(words), to_numpy(tree.values), to_numpy(tree.subsets)


def grow(Call call not None, X, categorical, given, growth, uint64_t seed):
    cdef Matrix x = read_matrix(X)
    cdef Span[const cbool] flags = read_span[cbool](categorical)
    cdef Targets targets
    cdef GrowthOptions options
    cdef Tree tree
    read_targets(given, targets)
    read_growth(growth, options)
    with nogil:
        tree = grow_tree(call.context[0], x, flags, targets, options, seed)
    return tree_to_numpy(tree), tree.float32_misses


def cross_validate(Call call not None, X, categorical, given, growth, fold_of_row, Index folds):
    cdef Matrix x = read_matrix(X)
    cdef Span[const cbool] flags = read_span[cbool](categorical)
    cdef Span[const int32_t] row_folds = read_span[int32_t](fold_of_row)
    cdef Targets targets
    cdef GrowthOptions options
    cdef ValidatedTree result
    read_targets(given, targets)
    read_growth(growth, options)
    with nogil:
        result = _cross_validate(call.context[0], x, flags, targets, options, row_folds, folds)
    return tree_to_numpy(result.tree), result.tree.float32_misses, to_numpy(result.errors)


def collapse(arrays, Index columns, nodes):
    cdef Span[const int32_t] cut = read_span[int32_t](nodes)
    cdef TreeView view
    cdef Tree tree
    read_tree(arrays, &view)
    with nogil:
        tree = _collapse(view, columns, cut)
    return tree_to_numpy(tree)


def prune_by_mdl(arrays, Index columns, str strategy):
    cdef MdlStrategy chosen = <MdlStrategy><int>("full", "partial", "hybrid").index(strategy)
    cdef TreeView view
    cdef Tree tree
    read_tree(arrays, &view)
    with nogil:
        tree = _prune_by_mdl(view, columns, chosen)
    return tree_to_numpy(tree)


def weakest_links(arrays, Index columns):
    cdef TreeView view
    cdef WeakestLinks links
    read_tree(arrays, &view)
    with nogil:
        links = find_weakest_links(view, columns)
    return to_numpy(links.alphas), to_numpy(links.rises)


def depths(arrays, Index columns):
    cdef TreeView view
    cdef Buffer[int32_t] found
    read_tree(arrays, &view)
    with nogil:
        found = find_depths(view, columns)
    return to_numpy(found)


def leaves(Call call not None, arrays, X):
    cdef Matrix x = read_matrix(X)
    cdef TreeView view
    cdef Buffer[int32_t] found
    read_tree(arrays, &view)
    with nogil:
        found = find_leaves(call.context[0], view, x)
    return to_numpy(found)


def predict(Call call not None, arrays, X, cbool share_missing):
    cdef Matrix x = read_matrix(X)
    cdef TreeView view
    cdef Buffer[double] values
    read_tree(arrays, &view)
    with nogil:
        values = predict_values(call.context[0], view, x, share_missing)
    return to_numpy(values).reshape(x.rows(), -1)


def paths(Call call not None, arrays, X):
    cdef Matrix x = read_matrix(X)
    cdef TreeView view
    cdef Paths found
    read_tree(arrays, &view)
    with nogil:
        found = trace_paths(call.context[0], view, x)
    return to_numpy(found.nodes), to_numpy(found.starts)


# Cells with one value usually share one object, so a small cache of addresses saves most look-ups.
cdef enum:
    ADDRESS_BITS = 10


def number_objects(column):
    cells = np.ascontiguousarray(column, object)
    codes = np.empty(cells.size, np.int32)
    cdef PyObject** objects = <PyObject**><size_t>cells.__array_interface__["data"][0]
    cdef Span[int32_t] out = write_span[int32_t](codes)
    cdef vector[uint64_t] addresses = vector[uint64_t](1 << ADDRESS_BITS, 0)
    cdef vector[int32_t] numbers = vector[int32_t](1 << ADDRESS_BITS, 0)
    cdef dict distinct = {}
    cdef uint64_t address, slot
    cdef Index i
    for i in range(out.size()):
        address = <size_t>objects[i]
        slot = address * 0x9E3779B97F4A7C15ULL >> (64 - ADDRESS_BITS)
        if addresses[slot] != address:
            addresses[slot] = address
            numbers[slot] = distinct.setdefault(<object>objects[i], len(distinct))
        out.data()[i] = numbers[slot]
    return list(distinct), codes
