"""The tree kernels' types, and their conversions, which the ensembles' glue shares."""

from libc.stdint cimport int32_t, uint64_t
from libcpp cimport bool as cbool
from libcpp.vector cimport vector

from .core cimport Buffer, Index, Span


cdef extern from "tree/tree.hpp" namespace "brisk::tree" nogil:
    cdef cppclass TreeNode:
        pass

    cdef cppclass TreeView:
        pass

    cdef cppclass Tree:
        Buffer[TreeNode] nodes
        Buffer[double] values
        Buffer[int32_t] subsets
        Index float32_misses

    cdef cppclass NodeWords:
        Buffer[TreeNode] nodes

    TreeView view_tree(Span[const uint64_t] words, Span[const double] values, Span[const int32_t] subsets)


cdef extern from "tree/grow.hpp" namespace "brisk::tree" nogil:
    cdef enum class Criterion:
        squared_error
        entropy
        poisson
        absolute_error

    cdef cppclass GrowthOptions:
        Criterion criterion
        Index max_depth
        Index min_samples_split
        Index min_samples_leaf
        double min_weight_fraction_leaf
        double min_impurity_decrease
        double ccp_alpha
        Index max_features
        cbool best_first
        Index max_leaf_nodes
        cbool share_missing
        cbool random_cuts
        vector[int32_t] monotonic

    cdef cppclass Targets:
        Span[const int32_t] labels
        Span[const double] values
        Index width
        Span[const double] weights
        Index outputs


# From a `Growth`, and from a `Targets`, of brisklearn.tree._growth.
cdef int read_growth(object growth, GrowthOptions& options) except -1
cdef int read_targets(object given, Targets& targets) except -1

# A tree's arrays are (nodes as 64-bit words, values, subsets).
cdef int read_tree(object arrays, TreeView* view) except -1
cdef tuple tree_to_numpy(Tree& tree)
