import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special

from brisklearn._base.call import native_call
from brisklearn._base.validation import as_matrix
from brisklearn._native import linalg
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

pytestmark = pytest.mark.kernel

TOLERANCE = {np.float32: 2e-4, np.float64: 1e-11}
dtypes = st.sampled_from(list(TOLERANCE))
forms = st.sampled_from(list(FORMS))


def half_zeros(rng, shape, dtype):
    return (rng.normal(size=shape) * (rng.random(shape) < 0.5)).astype(dtype)


@given(
    st.integers(1, 120),
    st.sampled_from([1, 2, 17, 513, 1100]),
    st.just(1) | st.integers(1, 150),
    dtypes,
    forms,
    st.booleans(),
)
def test_affine_map_agrees_with_numpy_at_every_edge_of_a_tile(rows, depth, cols, dtype, form, centred):
    rng = np.random.default_rng([rows, depth, cols])
    X, B = half_zeros(rng, (rows, depth), dtype), rng.normal(size=(cols, depth)).T
    centre, offset = rng.normal(size=depth) * centred, rng.normal(size=cols)
    found = linalg.affine_map(
        native_call(None), as_matrix(FORMS[form](X)), B, offset, centre if centred else None, dtype
    )
    assert found.dtype == dtype
    np.testing.assert_allclose(found, (X - centre) @ B + offset, rtol=0, atol=TOLERANCE[dtype] * 3)


@given(st.integers(1, 700), st.integers(1, 140), dtypes, forms, st.booleans())
def test_means_and_gram_agree_with_numpy(rows, cols, dtype, form, weighted):
    rng = np.random.default_rng([rows, cols])
    X = half_zeros(rng, (rows, cols), dtype)
    weights = rng.random(rows) if weighted else None
    matrix = as_matrix(FORMS[form](X))
    means = linalg.column_means(native_call(None), matrix, weights)
    np.testing.assert_allclose(means, np.average(X.astype(float), axis=0, weights=weights), atol=1e-12)
    expected = (X - means).T * (weights if weighted else 1) @ (X - means)
    found = linalg.gram(native_call(None), matrix, weights, means)
    np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCE[dtype] * rows / 30)
    np.testing.assert_array_equal(found, found.T)


@given(st.integers(1, 2000), st.integers(1, 70), st.integers(0, 3), st.sampled_from([0.05, 0.9]), forms, st.booleans())
def test_bordered_gram_agrees_with_numpy(rows, cols, targets, density, form, weighted):
    rng = np.random.default_rng([rows, cols])
    X = rng.normal(size=(rows, cols)) * (rng.random((rows, cols)) < density)
    X[:, cols // 2] += 1e9 * (rng.random(rows) < 0.999)
    Y, weights, centre = rng.normal(size=(rows, targets)), rng.random(rows) if weighted else None, X.mean(axis=0)
    A = np.column_stack([X - centre, Y, np.ones(rows)])
    expected = A.T * (weights if weighted else 1) @ A
    found = linalg.bordered_gram(native_call(None), as_matrix(FORMS[form](X)), Y, weights, centre)
    lengths = 1 + np.sqrt(expected.diagonal())
    assert (abs(found - expected) / np.outer(lengths, lengths)).max() < 1e-12


def test_gram_loses_nothing_to_a_large_offset():
    X = np.random.default_rng(0).integers(-9, 9, size=(500, 7)).astype(float)
    shifted = linalg.gram(native_call(None), X + 1e12, centre=np.full(7, 1e12))
    np.testing.assert_array_equal(shifted, X.T @ X)


@pytest.mark.parametrize("shape", [(20_000, 40), (300, 1500)])
def test_threads_do_not_change_the_bits(shape):
    rng = np.random.default_rng(0)
    X, B = rng.normal(size=shape).astype(np.float32), rng.normal(size=(shape[1], 9))

    def compute():
        call = native_call(None)
        return linalg.column_means(call, X), linalg.gram(call, X), linalg.affine_map(call, X, B)

    assert_same_bits_on_any_threads(compute)


@pytest.mark.parametrize("form", FORMS)
def test_a_zero_coefficient_does_not_hide_infinity(form):
    X = np.ones((9, 3))
    X[7, 1] = np.inf
    with pytest.raises(ValueError, match="infinity at row 7, column 1"):
        linalg.affine_map(native_call(None), as_matrix(FORMS[form](X)), np.zeros((3, 2)))


def test_ctrl_c_stops_a_long_product():
    endless = np.broadcast_to(np.ones(300), (10**9, 300))
    assert_interruptible(lambda: linalg.gram(native_call(None), endless))


@given(st.integers(1, 300), st.integers(1, 200), st.sampled_from([1, 3, 20]), dtypes, st.booleans())
def test_affine_map_takes_sparse_columns(rows, depth, cols, dtype, centred):
    rng = np.random.default_rng([rows, depth, cols])
    X, B = half_zeros(rng, (rows, depth), dtype), rng.normal(size=(depth, cols)).astype(dtype)
    centre, offset = rng.normal(size=depth) * centred, rng.normal(size=cols)
    found = linalg.affine_map(native_call(None), sparse.csc_array(X), B, offset, centre if centred else None, dtype)
    np.testing.assert_allclose(found, (X - centre) @ B + offset, rtol=0, atol=TOLERANCE[dtype] * 3)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize(("rows", "depth"), [(3, 40), (200, 3)])
@pytest.mark.parametrize("cols", [1, 3])
def test_affine_map_names_the_place_of_an_infinity(form, rows, depth, cols):
    X = np.ones((rows, depth))
    X[2, 1] = np.inf
    with pytest.raises(ValueError, match="infinity at row 2, column 1"):
        linalg.affine_map(native_call(None), form(X), np.zeros((cols, depth)).T)


def test_affine_map_of_sparse_columns_has_the_same_bits_on_any_threads():
    rng = np.random.default_rng(0)
    X, B = sparse.csc_array(half_zeros(rng, (2000, 100), float)), rng.normal(size=(100, 1))
    assert_same_bits_on_any_threads(lambda: linalg.affine_map(native_call(None), X, B))


@given(st.integers(1, 200), st.integers(1, 20), dtypes, st.booleans(), st.sampled_from([0, 1, 1000]))
def test_softmax_agrees_with_scipy(rows, cols, dtype, against_rest, scale):
    scores = (scale * np.random.default_rng([rows, cols]).normal(size=(rows, cols))).astype(dtype)
    z = scores.astype(float)
    if cols == 1:
        expected = special.log_expit(np.hstack([-z, z]))
    else:
        expected = special.log_softmax(special.log_expit(z) if against_rest else z, axis=1)
    logarithms, shares = (
        linalg.softmax(native_call(None), scores, against_rest=against_rest, logarithms=flag) for flag in (True, False)
    )
    assert shares.dtype == logarithms.dtype == dtype
    tolerance = max(np.finfo(dtype).eps, 1e-12)
    np.testing.assert_allclose(logarithms, expected, rtol=tolerance, atol=1e-15)
    np.testing.assert_allclose(shares, np.exp(expected), rtol=tolerance, atol=1e-37)


def test_softmax_keeps_the_logarithm_of_a_near_certainty():
    found = linalg.softmax(native_call(None), np.array([[50.0]]), logarithms=True)
    np.testing.assert_allclose(found, [[-50, -np.exp(-50)]], rtol=1e-14)
