"""Glue for the ensemble kernels. A pack is a dict of arrays, with the `width` of its values."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp cimport bool as cbool
from libcpp.vector cimport vector

from .core cimport Buffer, Call, Context, Dense, Index, Matrix, Span
from .core cimport read_dense, read_matrix, read_span, to_numpy, write_span
from .tree cimport GrowthOptions, Targets, Tree, TreeView, read_growth, read_targets, read_tree, tree_to_numpy


cdef extern from "core/views.hpp" namespace "brisk" nogil:
    cdef cppclass Range:
        Index begin
        Index end


cdef extern from "ensemble/pack.hpp" namespace "brisk::ensemble" nogil:
    cdef cppclass PackView:
        Index width

    cdef cppclass Pack:
        Buffer[uint64_t] splits, records, starts
        Buffer[int32_t] links, subsets
        Buffer[double] values

    PackView view_pack(
        Span[const uint64_t], Span[const int32_t], Span[const uint64_t], Span[const double], Span[const int32_t],
        Span[const uint64_t], Index
    )
    Pack pack_trees(Context&, vector[TreeView]&, Index) except +
    Tree unpack_tree(PackView, Index) except +
    void check_pack(PackView, Index) except +


cdef extern from "ensemble/importances.hpp" namespace "brisk::ensemble" nogil:
    Buffer[double] impurity_decreases(PackView, Index, cbool, Span[const double]) except +


cdef extern from "ensemble/predict.hpp" namespace "brisk::ensemble" nogil:
    cdef cppclass Combination:
        Range trees
        Span[const double] factors
        cbool vote

    void _add_predictions "brisk::ensemble::add_predictions"(
        Context&, const Matrix&, PackView, const Combination&, Span[double]
    ) except +


cdef extern from "ensemble/paths.hpp" namespace "brisk::ensemble" nogil:
    cdef cppclass Paths "brisk::tree::Paths":
        Buffer[int64_t] starts
        Buffer[int32_t] nodes

    Buffer[Index] find_leaves(Context&, const Matrix&, PackView) except +
    Paths trace_paths(Context&, const Matrix&, PackView) except +


cdef extern from "ensemble/sampling.hpp" namespace "brisk::ensemble" nogil:
    Buffer[int32_t] _drawn_rows "brisk::ensemble::drawn_rows"(
        Context&, Index, Span[const double], Index, uint64_t
    ) except +


cdef extern from "ensemble/forest.hpp" namespace "brisk::ensemble" nogil:
    cdef cppclass ForestOptions:
        Index draws
        cbool balance_samples
        Index max_bins

    Pack _grow_forest "brisk::ensemble::grow_forest"(
        Context&, const Matrix&, Span[const cbool], const Targets&, const GrowthOptions&, const ForestOptions&,
        Span[const uint64_t]
    ) except +
    Buffer[double] predict_out_of_bag(
        Context&, const Matrix&, PackView, Span[const double], Index, Span[const uint64_t]
    ) except +


cdef extern from "ensemble/gradient_boosting.hpp" namespace "brisk::ensemble" nogil:
    cdef enum class LossKind:
        pass

    cdef cppclass Loss:
        LossKind kind
        double alpha

    cdef cppclass BoostingOptions:
        Loss loss
        double learning_rate, subsample
        Index max_bins, rounds

    cdef cppclass BoostingData:
        Matrix x
        Span[const cbool] categorical
        Span[const double] targets, weights, held_out
        Dense[const double] scores

    cdef cppclass RoundLosses:
        double in_bag, out_of_bag, held_out, out_of_bag_before

    cdef cppclass _Booster "brisk::ensemble::Booster":
        _Booster(Context&, const BoostingData&, const GrowthOptions&, const BoostingOptions&) except +
        RoundLosses boost(Context&, uint64_t, Index) except +
        Pack trees(Context&) except +


cdef extern from "ensemble/weak_learner.hpp" namespace "brisk::ensemble" nogil:
    cdef cppclass _WeakLearner "brisk::ensemble::WeakLearner":
        _WeakLearner(Context&, const Matrix&, Span[const cbool], const Targets&, const GrowthOptions&, Index) except +
        void fit(Context&, Span[const double], uint64_t, Span[cbool]) except +
        Pack trees(Context&, Index) except +


# In the order of LossKind.
LOSSES = ("squared_error", "absolute_error", "quantile", "huber", "binomial", "multinomial", "exponential")


cdef int read_pack(dict pack, PackView* view) except -1:
    view[0] = view_pack(
        read_span[uint64_t](pack["splits"]),
        read_span[int32_t](pack["links"]),
        read_span[uint64_t](pack["records"]),
        read_span[double](pack["values"]),
        read_span[int32_t](pack["subsets"]),
        read_span[uint64_t](pack["starts"]),
        pack["width"],
    )
    return 0


cdef dict pack_to_numpy(Pack& pack, Index width):
    return {
        "splits": to_numpy(pack.splits),
        "links": to_numpy(pack.links),
        "records": to_numpy(pack.records),
        "values": to_numpy(pack.values),
        "subsets": to_numpy(pack.subsets),
        "starts": to_numpy(pack.starts).reshape(-1, 4),
        "width": width,
    }


def report_round(Call call not None, Index done, Index total, double cost):
    call.context.progress.done.store(done)
    call.context.progress.total.store(total)
    call.context.progress.cost.store(cost)
    call.report_progress()


def pack(Call call not None, list trees, Index columns, Index width):
    cdef vector[TreeView] views = vector[TreeView](len(trees))
    cdef Pack packed
    for t, arrays in enumerate(trees):
        read_tree(arrays, &views[t])
    with nogil:
        packed = pack_trees(call.context[0], views, columns)
    return pack_to_numpy(packed, width)


def unpack(dict pack, Index index):
    cdef PackView view
    read_pack(pack, &view)
    cdef Tree tree = unpack_tree(view, index)
    return tree_to_numpy(tree)


def check(dict pack, Index columns):
    cdef PackView view
    read_pack(pack, &view)
    with nogil:
        check_pack(view, columns)


def importances(dict pack, Index columns, cbool normalise, factors):
    cdef Span[const double] scales = read_span[double](factors)
    cdef PackView view
    cdef Buffer[double] totals
    read_pack(pack, &view)
    with nogil:
        totals = impurity_decreases(view, columns, normalise, scales)
    return to_numpy(totals)


def add_predictions(Call call not None, dict pack, X, sums, Index begin, Index end, factors=None, cbool vote=False):
    cdef Matrix x = read_matrix(X)
    cdef Span[double] out = write_span[double](sums)
    cdef PackView view
    cdef Combination how
    read_pack(pack, &view)
    how.trees.begin, how.trees.end = begin, end
    how.factors = read_span[double](factors)
    how.vote = vote
    with nogil:
        _add_predictions(call.context[0], x, view, how, out)


def leaves(Call call not None, dict pack, X):
    cdef Matrix x = read_matrix(X)
    cdef PackView view
    cdef Buffer[Index] found
    read_pack(pack, &view)
    with nogil:
        found = find_leaves(call.context[0], x, view)
    return to_numpy(found).reshape(x.rows(), -1)


def paths(Call call not None, dict pack, X):
    cdef Matrix x = read_matrix(X)
    cdef PackView view
    cdef Paths found
    read_pack(pack, &view)
    with nogil:
        found = trace_paths(call.context[0], x, view)
    return to_numpy(found.nodes), to_numpy(found.starts)


def grow_forest(Call call not None, X, categorical, given, growth, seeds, Index draws, cbool balance, Index max_bins):
    cdef Matrix x = read_matrix(X)
    cdef Span[const cbool] flags = read_span[cbool](categorical)
    cdef Span[const uint64_t] tree_seeds = read_span[uint64_t](seeds)
    cdef Targets targets
    cdef GrowthOptions growth_options
    cdef ForestOptions options
    cdef Pack forest
    read_targets(given, targets)
    read_growth(growth, growth_options)
    options.draws, options.balance_samples, options.max_bins = draws, balance, max_bins
    with nogil:
        forest = _grow_forest(call.context[0], x, flags, targets, growth_options, options, tree_seeds)
    return pack_to_numpy(forest, targets.width)


def out_of_bag(Call call not None, dict pack, X, weights, Index draws, seeds):
    cdef Matrix x = read_matrix(X)
    cdef Span[const double] chances = read_span[double](weights)
    cdef Span[const uint64_t] tree_seeds = read_span[uint64_t](seeds)
    cdef PackView view
    cdef Buffer[double] means
    read_pack(pack, &view)
    with nogil:
        means = predict_out_of_bag(call.context[0], x, view, chances, draws, tree_seeds)
    return to_numpy(means).reshape(x.rows(), -1)


def drawn_rows(Call call not None, Index rows, weights, Index draws, uint64_t seed):
    cdef Span[const double] chances = read_span[double](weights)
    cdef Buffer[int32_t] drawn
    with nogil:
        drawn = _drawn_rows(call.context[0], rows, chances, draws, seed)
    return to_numpy(drawn)


cdef class Booster:
    cdef _Booster* booster
    cdef Call call
    cdef object X  # which the booster refers to

    def __cinit__(
        self, Call call not None, X, categorical, targets, weights, held_out, scores, growth, *,
        str loss, double alpha, double learning_rate, double subsample, Index max_bins, Index rounds
    ):
        cdef BoostingData data
        cdef GrowthOptions growth_options
        cdef BoostingOptions options
        self.call, self.X = call, X
        data.x = read_matrix(X)
        data.categorical = read_span[cbool](categorical)
        data.targets = read_span[double](targets)
        data.weights = read_span[double](weights)
        data.held_out = read_span[double](held_out)
        data.scores = read_dense[double](scores)
        read_growth(growth, growth_options)
        options.loss.kind = <LossKind><int>LOSSES.index(loss)
        options.loss.alpha, options.rounds = alpha, rounds
        options.learning_rate, options.subsample, options.max_bins = learning_rate, subsample, max_bins
        with nogil:
            self.booster = new _Booster(call.context[0], data, growth_options, options)

    def __dealloc__(self):
        del self.booster

    def boost(self, uint64_t seed, Index number):
        cdef RoundLosses losses
        with nogil:
            losses = self.booster.boost(self.call.context[0], seed, number)
        return losses.in_bag, losses.out_of_bag, losses.held_out, losses.out_of_bag_before

    def trees(self):
        cdef Pack packed
        with nogil:
            packed = self.booster.trees(self.call.context[0])
        return pack_to_numpy(packed, 1)


cdef class WeakLearner:
    cdef _WeakLearner* learner
    cdef Call call
    cdef object X, given  # which the learner refers to

    def __cinit__(self, Call call not None, X, categorical, given, growth, Index rounds):
        cdef Matrix x = read_matrix(X)
        cdef Span[const cbool] flags = read_span[cbool](categorical)
        cdef Targets targets
        cdef GrowthOptions options
        self.call, self.X, self.given = call, X, given
        read_targets(given, targets)
        read_growth(growth, options)
        with nogil:
            self.learner = new _WeakLearner(call.context[0], x, flags, targets, options, rounds)

    def __dealloc__(self):
        del self.learner

    def fit(self, weights, uint64_t seed, wrong):
        cdef Span[const double] emphasis = read_span[double](weights)
        cdef Span[cbool] flags = write_span[cbool](wrong)
        with nogil:
            self.learner.fit(self.call.context[0], emphasis, seed, flags)

    def trees(self, Index count):
        cdef Pack packed
        with nogil:
            packed = self.learner.trees(self.call.context[0], count)
        return pack_to_numpy(packed, self.given.width)
