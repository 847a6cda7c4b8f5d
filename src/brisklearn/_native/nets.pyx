"""Glue for the trainer of neural networks."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from .core cimport Call, Context, Index, Matrix, Span, read_matrix, read_span, write_span


cdef extern from "descent/lbfgs.hpp" namespace "brisk::descent" nogil:
    cdef enum class LbfgsStop:
        iteration_limit
        evaluation_limit

    cdef cppclass LbfgsOptions:
        Index max_iterations, max_evaluations
        double gradient_tolerance

    cdef cppclass LbfgsResult:
        double value
        Index iterations
        LbfgsStop stop


cdef extern from "nets/model.hpp" namespace "brisk::nets" nogil:
    cpdef enum class Activation:
        identity
        logistic
        tanh
        relu
        softmax

    cpdef enum class Loss:
        squared
        poisson
        binary_entropy
        cross_entropy

    cpdef enum class Optimizer:
        momentum
        nesterov
        adam
        rmsprop

    cpdef enum class Slot:
        parameters
        first_moment
        second_moment

    cpdef enum class LayerKind:
        dense
        convolution
        max_pooling
        dropout
        activation

    cdef cppclass Slide:
        Index length, window, stride, margin, stops

    cdef cppclass LayerSpec:
        LayerKind kind
        Index inputs, outputs
        Activation activation
        bint learns_biases
        double rate
        Slide down, across

    cdef cppclass Samples:
        Matrix x
        Span[const int32_t] rows
        Span[const int32_t] labels
        Span[const double] targets
        Span[const double] weights
        double scale

    cdef cppclass EpochOptions:
        Optimizer optimizer
        Index batch_size, steps_taken
        double rate, penalty, first_decay, second_decay, epsilon
        uint64_t seed

    cdef cppclass EpochLoss:
        double data, penalty, first

    cdef cppclass Floats:
        Span[float] narrow
        Span[double] wide

    cdef cppclass Model:
        Model(const vector[LayerSpec]&, Loss, bint is_float32) except +
        Index outputs()
        Index parameter_count()
        void load(Slot, const vector[Matrix]&) except +
        void save(Slot, Floats) except +
        void forget(Slot) except +
        void predict(Context&, const Matrix&, Floats) except +
        EpochLoss train_epoch(Context&, const Samples&, const EpochOptions&, Floats) except +
        double assess(Context&, const Samples&, Floats) except +
        double evaluate(Context&, const Samples&, double, Span[const double], Span[double]) except +
        LbfgsResult minimise(Context&, const Samples&, double, const LbfgsOptions&) except +

    void run_dense "brisk::nets::predict_dense"(
        Context&, const vector[Matrix]&, const vector[Activation]&, Loss, const Matrix&, Floats
    ) except +


cdef extern from "nets/rbm.hpp" namespace "brisk::nets" nogil:
    cdef cppclass RbmOptions:
        Index epochs
        double rate
        uint64_t seed

    cdef cppclass RbmArrays:
        Floats weights, visible_biases, hidden_biases, chains

    void fit_rbm(Context&, const Matrix&, const RbmOptions&, const RbmArrays&) except +


cdef Floats floats_of(array) except *:
    cdef Floats floats
    if array is not None and array.itemsize == 4:
        floats.narrow = write_span[float](array)
    else:
        floats.wide = write_span[double](array)
    return floats


cdef Slide slide_of(fields) except *:
    cdef Slide slide
    slide.length, slide.window, slide.stride, slide.margin, slide.stops = fields
    return slide


cdef vector[Matrix] matrices_of(list arrays) except *:
    cdef vector[Matrix] matrices
    for array in arrays:
        matrices.push_back(read_matrix(array))
    return matrices


cdef Samples samples_of(data) except *:
    cdef Samples samples
    samples.x = read_matrix(data.X)
    samples.rows = read_span[int32_t](data.rows)
    samples.weights = read_span[double](data.weights)
    samples.scale = data.scale
    if data.y.dtype == np.int32:
        samples.labels = read_span[int32_t](data.y)
    else:
        samples.targets = read_span[double](data.y)
    return samples


cdef class Network:
    cdef Model* model
    cdef object dtype

    def __cinit__(self, layers, Loss loss, dtype):
        cdef vector[LayerSpec] specs
        cdef LayerSpec spec
        for layer in layers:
            spec.kind, spec.activation = layer.kind, layer.activation
            spec.inputs, spec.outputs = layer.inputs, layer.outputs
            spec.learns_biases, spec.rate = layer.learns_biases, layer.rate
            spec.down, spec.across = slide_of(layer.down), slide_of(layer.across)
            specs.push_back(spec)
        self.dtype = np.float32 if dtype == np.float32 else np.float64
        self.model = new Model(specs, loss, self.dtype is np.float32)

    def __dealloc__(self):
        del self.model

    def load(self, Slot slot, list arrays):
        cdef vector[Matrix] matrices = matrices_of(arrays)
        with nogil:
            self.model.load(slot, matrices)

    def save(self, Slot slot):
        flat = np.empty(self.model.parameter_count(), self.dtype)
        cdef Floats out = floats_of(flat)
        with nogil:
            self.model.save(slot, out)
        return flat

    def take(self, Slot moment):
        flat = self.save(moment)
        self.model.forget(moment)
        return flat

    def predict(self, Call call not None, X):
        cdef Matrix x = read_matrix(X)
        outputs = np.empty((x.rows(), self.model.outputs()), self.dtype)
        cdef Floats out = floats_of(outputs)
        with nogil:
            self.model.predict(call.context[0], x, out)
        return outputs

    def train_epoch(self, Call call not None, data, double penalty, Index batch_size, rule, outputs=None):
        cdef Samples samples = samples_of(data)
        cdef EpochOptions options
        cdef EpochLoss loss
        cdef Floats out = floats_of(outputs)
        options.penalty, options.batch_size, options.seed = penalty, batch_size, rule.seed
        options.optimizer, options.steps_taken, options.rate = rule.optimizer, rule.steps_taken, rule.rate
        options.first_decay, options.second_decay, options.epsilon = rule.first_decay, rule.second_decay, rule.epsilon
        with nogil:
            loss = self.model.train_epoch(call.context[0], samples, options, out)
        return loss.data, loss.penalty, loss.first

    def assess(self, Call call not None, data, outputs=None):
        cdef Samples samples = samples_of(data)
        cdef Floats out = floats_of(outputs)
        cdef double loss
        with nogil:
            loss = self.model.assess(call.context[0], samples, out)
        return loss

    def evaluate(self, Call call not None, data, double penalty, parameters):
        cdef Samples samples = samples_of(data)
        cdef Span[const double] point = read_span[double](parameters)
        gradient = np.empty(point.size())
        cdef Span[double] out = write_span[double](gradient)
        cdef double objective
        with nogil:
            objective = self.model.evaluate(call.context[0], samples, penalty, point, out)
        return objective, gradient

    def minimise(self, Call call not None, data, double penalty, double tolerance, Index max_iter, Index max_fun):
        cdef Samples samples = samples_of(data)
        cdef LbfgsOptions options
        cdef LbfgsResult result
        options.gradient_tolerance, options.max_iterations, options.max_evaluations = tolerance, max_iter, max_fun
        with nogil:
            result = self.model.minimise(call.context[0], samples, penalty, options)
        ran_out = result.stop == LbfgsStop.iteration_limit or result.stop == LbfgsStop.evaluation_limit
        return result.iterations, result.value, not ran_out


def predict_dense(Call call not None, list arrays, activations, Loss loss, X, dtype):
    cdef vector[Matrix] matrices = matrices_of(arrays)
    cdef vector[Activation] functions
    cdef Activation function
    for function in activations:
        functions.push_back(function)
    cdef Matrix x = read_matrix(X)
    outputs = np.empty((x.rows(), arrays[-1].size), dtype)
    cdef Floats out = floats_of(outputs)
    with nogil:
        run_dense(call.context[0], matrices, functions, loss, x, out)
    return outputs


def train_rbm(Call call not None, X, arrays, Index epochs, double rate, uint64_t seed):
    cdef Matrix x = read_matrix(X)
    cdef RbmOptions options
    cdef RbmArrays state
    options.epochs, options.rate, options.seed = epochs, rate, seed
    state.weights, state.visible_biases = floats_of(arrays[0]), floats_of(arrays[1])
    state.hidden_biases, state.chains = floats_of(arrays[2]), floats_of(arrays[3])
    with nogil:
        fit_rbm(call.context[0], x, options, state)


def report_epoch(Call call not None, Index done, Index total, double loss):
    call.context.progress.done.store(done)
    call.context.progress.total.store(total)
    call.context.progress.cost.store(loss)
    call.report_progress()
