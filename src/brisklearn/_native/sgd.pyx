"""Glue for linear models by stochastic gradient descent."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t

from .core cimport (
    Buffer, Call, Context, Dense, Index, Matrix, Span, read_matrix, read_span, to_numpy, write_dense, write_span
)


cdef extern from "sgd/options.hpp" namespace "brisk::sgd" nogil:
    cpdef enum class Loss:
        hinge
        perceptron
        squared_hinge
        modified_huber
        log_loss
        squared_error
        huber
        epsilon_insensitive
        squared_epsilon_insensitive

    cpdef enum class Rule:
        scheduled
        adaptive
        pa1
        pa2

    cdef cppclass Schedule:
        double factor, delay, power, ceiling

    cdef cppclass Options:
        Loss loss
        Rule rule
        Schedule schedule
        double epsilon, l1, l2, intercept_rate, first_step, average_from, tolerance
        Index most_epochs, patience
        bint shuffle
        uint64_t seed

    cdef cppclass Scaling:
        Span[const double] centre
        Span[const double] unit

    cdef cppclass Problem:
        Matrix x
        Scaling scaling
        Span[const int32_t] rows
        Span[const int32_t] validation
        Span[const int32_t] labels
        Span[const double] targets
        Span[const double] weights
        Span[const double] own_class_weights
        double other_class_weight

    cdef cppclass Models:
        Span[double] weights
        Span[double] intercepts


cdef extern from "sgd/train.hpp" namespace "brisk::sgd" nogil:
    cdef cppclass Outcome:
        Index epochs
        bint converged

    Outcome _train "brisk::sgd::train"(Context&, const Problem&, const Options&, Models, Models) except +


cdef extern from "sgd/columns.hpp" namespace "brisk::sgd" nogil:
    cdef cppclass TypicalRow:
        double squared_norm, nonzeros

    TypicalRow _describe_rows "brisk::sgd::describe_rows"(Context&, const Matrix&, Span[const int32_t]) except +
    void _measure_columns "brisk::sgd::measure_columns"(
        Context&, const Matrix&, Span[const int32_t], Dense[double]
    ) except +


cdef extern from "sgd/narrowing.hpp" namespace "brisk::sgd" nogil:
    cdef cppclass Narrowing:
        Buffer[Index] used
        Buffer[int32_t] columns

    Narrowing _narrow "brisk::sgd::narrow"(const Matrix&, Span[const Index]) except +


cdef Models models_of(arrays) except *:
    cdef Models models
    if arrays is not None:
        models.weights, models.intercepts = write_span[double](arrays[0]), write_span[double](arrays[1])
    return models


cdef Problem problem_of(data) except *:
    cdef Problem problem
    problem.x, problem.weights = read_matrix(data.X), read_span[double](data.weights)
    problem.rows, problem.validation = read_span[int32_t](data.rows), read_span[int32_t](data.validation)
    if data.own_class_weights is None:
        problem.targets = read_span[double](data.y)
    else:
        problem.labels = read_span[int32_t](data.y)
        problem.own_class_weights = read_span[double](data.own_class_weights)
        problem.other_class_weight = data.other_class_weight
    return problem


cdef Options options_of(given) except *:
    cdef Options options
    options.loss, options.epsilon, options.l1, options.l2 = given.loss, given.epsilon, given.l1, given.l2
    options.schedule.factor, options.schedule.delay, options.schedule.power = given.schedule
    options.rule, options.first_step, options.average_from = given.rule, given.first_step, given.average_from
    options.most_epochs, options.tolerance, options.patience = given.most_epochs, given.tolerance, given.patience
    options.shuffle, options.seed = given.shuffle, given.seed
    return options


def train(Call call not None, data, settings, conditioning, current, average):
    cdef Problem problem = problem_of(data)
    cdef Options options = options_of(settings)
    cdef Models latest = models_of(current), mean = models_of(average)
    cdef Outcome outcome
    problem.scaling.centre = read_span[double](conditioning.centre)
    problem.scaling.unit = read_span[double](conditioning.unit)
    options.schedule.ceiling, options.intercept_rate = conditioning.ceiling, conditioning.intercept_rate
    with nogil:
        outcome = _train(call.context[0], problem, options, latest, mean)
    return outcome.epochs, outcome.converged


def describe_rows(Call call not None, X, rows):
    cdef Matrix x = read_matrix(X)
    cdef Span[const int32_t] picked = read_span[int32_t](rows)
    cdef TypicalRow typical
    with nogil:
        typical = _describe_rows(call.context[0], x, picked)
    return typical.squared_norm, typical.nonzeros


def measure_columns(Call call not None, X, rows):
    cdef Matrix x = read_matrix(X)
    cdef Span[const int32_t] picked = read_span[int32_t](rows)
    moments = np.zeros((3, x.cols()))
    cdef Dense[double] out = write_dense[double](moments)
    with nogil:
        _measure_columns(call.context[0], x, picked, out)
    return moments


def narrow(X, kept):
    cdef Matrix x = read_matrix(X)
    cdef Span[const Index] also = read_span[Index](kept)
    cdef Narrowing narrowing
    with nogil:
        narrowing = _narrow(x, also)
    return to_numpy(narrowing.used), to_numpy(narrowing.columns)
