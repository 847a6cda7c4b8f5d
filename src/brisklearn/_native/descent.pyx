"""Glue for the solvers of linear models."""

import numpy as np

from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from .core cimport Call, Context, Dense, Index, Matrix, Span, read_dense, read_matrix, read_span, to_numpy, write_dense


cdef extern from "descent/problem.hpp" namespace "brisk::descent" nogil:
    cdef enum class LossKind:
        squared
        logistic
        multinomial
        squared_hinge
        hinge

    cdef cppclass Problem:
        Matrix x
        LossKind loss
        Index outputs
        Span[const double] targets
        Span[const int32_t] labels
        Span[const double] weights
        Span[const double] own_class_factors
        double l2
        double l1
        double constant
        bint penalise_intercept

    cdef cppclass Stopping:
        Index max_iterations
        double tolerance
        Index passes_a_step

    cdef struct Outcome:
        Index iterations
        bint converged


cdef extern from "descent/working_set.hpp" nogil:
    Outcome _minimise_newton "brisk::descent::minimise"(
        Context&, const Problem&, const Stopping&, Dense[double]
    ) except +


cdef extern from "descent/dual.hpp" nogil:
    Outcome _minimise_dual "brisk::descent::minimise_dual"(
        Context&, const Problem&, const Stopping&, uint64_t, Dense[double]
    ) except +


cdef extern from "descent/crammer_singer.hpp" nogil:
    Outcome _minimise_joint_dual "brisk::descent::minimise_joint_dual"(
        Context&, const Problem&, const Stopping&, uint64_t, Dense[double]
    ) except +
    Outcome _minimise_joint_interior "brisk::descent::minimise_joint_interior"(
        Context&, const Problem&, const Stopping&, Dense[double]
    ) except +


cdef extern from "descent/near_margin.hpp" nogil:
    Outcome _minimise_hinge "brisk::descent::minimise_hinge"(
        Context&, const Problem&, const Stopping&, Dense[double]
    ) except +


cdef extern from "descent/gradient_descent.hpp" nogil:
    Outcome _descend "brisk::descent::descend"(
        Context&, const Problem&, double, const Stopping&, Dense[double], vector[double]&
    ) except +
    double _evaluate "brisk::descent::evaluate"(
        Context&, const Problem&, Span[const double], Dense[const double], Dense[double]
    ) except +


cpdef enum class Method:
    newton
    dual
    joint_dual
    interior
    joint_interior


cdef dict LOSSES = {
    "squared": <int>LossKind.squared,
    "logistic": <int>LossKind.logistic,
    "multinomial": <int>LossKind.multinomial,
    "squared_hinge": <int>LossKind.squared_hinge,
    "hinge": <int>LossKind.hinge,
}


cdef Problem read_problem(problem) except *:
    cdef Problem native
    native.x = read_matrix(problem.X)
    native.loss = <LossKind><int>LOSSES[problem.loss]
    native.outputs = problem.outputs
    if native.loss == LossKind.squared:
        native.targets = read_span[double](problem.y)
    else:
        native.labels = read_span[int32_t](problem.y)
    native.weights = read_span[double](problem.weights)
    native.own_class_factors = read_span[double](problem.own_class_factors)
    native.l2 = problem.l2
    native.l1 = problem.l1
    native.constant = problem.constant
    native.penalise_intercept = problem.penalise_intercept
    return native


cdef Stopping stopping_at(Index max_iter, double tol) noexcept:
    cdef Stopping stopping
    stopping.max_iterations = max_iter
    stopping.tolerance = tol
    return stopping


def minimise(
    Call call not None, Method method, problem, model, Index max_iter, double tol, uint64_t seed=0, passes_a_step=None
):
    cdef Problem native = read_problem(problem)
    cdef Dense[double] w = write_dense[double](model)
    cdef Stopping stopping = stopping_at(max_iter, tol)
    cdef Outcome outcome
    if passes_a_step is not None:
        stopping.passes_a_step = passes_a_step
    with nogil:
        if method == Method.newton:
            outcome = _minimise_newton(call.context[0], native, stopping, w)
        elif method == Method.dual:
            outcome = _minimise_dual(call.context[0], native, stopping, seed, w)
        elif method == Method.joint_dual:
            outcome = _minimise_joint_dual(call.context[0], native, stopping, seed, w)
        elif method == Method.interior:
            outcome = _minimise_hinge(call.context[0], native, stopping, w)
        else:
            outcome = _minimise_joint_interior(call.context[0], native, stopping, w)
    return outcome.iterations, outcome.converged


def descend(Call call not None, problem, model, Index max_iter, double tol, double rate):
    cdef Problem native = read_problem(problem)
    cdef Dense[double] w = write_dense[double](model)
    cdef Stopping stopping = stopping_at(max_iter, tol)
    cdef vector[double] losses
    cdef Outcome outcome
    with nogil:
        outcome = _descend(call.context[0], native, rate, stopping, w, losses)
    return to_numpy(losses), outcome.converged


def evaluate(Call call not None, problem, model, centre=None):
    gradient = np.empty_like(model)
    cdef Problem native = read_problem(problem)
    cdef Span[const double] c = read_span[double](centre)
    cdef Dense[const double] w = read_dense[double](model)
    cdef Dense[double] slopes = write_dense[double](gradient)
    cdef double value
    with nogil:
        value = _evaluate(call.context[0], native, c, w, slopes)
    return value, gradient
