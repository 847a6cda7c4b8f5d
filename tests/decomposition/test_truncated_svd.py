import numpy as np
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.decomposition import TruncatedSVD
from brisklearn.reference import decomposition as reference
from tests.support import FORMS, assert_same_bits_on_any_threads

ATTRIBUTES = ["components_", "singular_values_", "explained_variance_", "explained_variance_ratio_"]


def data(rows, columns):
    return np.maximum(np.random.default_rng(0).normal(size=(rows, columns)) - 1, 0)


@parametrize_with_checks([TruncatedSVD()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(2100, 40), (40, 150)])
@pytest.mark.parametrize("algorithm", ["randomized", "arpack"])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_model_is_scikit_learns_from_the_same_seed(shape, algorithm, form):
    X = data(*shape)
    ours, theirs = (kind(5, algorithm=algorithm, random_state=3) for kind in (TruncatedSVD, decomposition.TruncatedSVD))
    coordinates = ours.fit_transform(form(X))
    np.testing.assert_allclose(coordinates, theirs.fit_transform(X), atol=1e-9)
    np.testing.assert_allclose(ours.inverse_transform(coordinates), theirs.inverse_transform(coordinates), atol=1e-9)
    for name in ATTRIBUTES:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9, err_msg=name)


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(300, 70), (70, 300)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 1e-4)])
def test_the_reference_agrees(shape, layout, dtype, tolerance):
    X = data(*shape)
    model = TruncatedSVD(6, random_state=0).fit(layout(X.astype(dtype)))
    axes, singular = reference.randomized_svd(X, 6)
    np.testing.assert_allclose(model.singular_values_, singular, tolerance)
    np.testing.assert_allclose(abs(model.components_ @ axes.T), np.eye(6), atol=tolerance * 10)


@pytest.mark.parametrize("shape", [(200, 40), (40, 200)])
@pytest.mark.parametrize("algorithm", ["randomized", "arpack"])
def test_an_offset_does_not_drown_the_other_directions(shape, algorithm):
    X = (data(shape[0], 40) * 0.6 ** np.arange(40)) @ data(40, shape[1]) + 1e8
    model = TruncatedSVD(4, algorithm=algorithm, random_state=0).fit(X)
    np.testing.assert_allclose(model.singular_values_, np.linalg.svd(X, compute_uv=False)[:4], rtol=1e-5)


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(1300, 1100), (1100, 1300)])
def test_lanczos_iteration_finds_singular_vectors_of_a_large_matrix(shape):
    X = sparse.random_array(shape, density=0.01, format="csr", rng=0)
    model = TruncatedSVD(3, algorithm="arpack", random_state=0).fit(X)
    expected = decomposition.TruncatedSVD(3, algorithm="arpack", random_state=0).fit(X)
    np.testing.assert_allclose(model.components_, expected.components_, atol=1e-9)


@pytest.mark.parametrize("rank", [0, 2])
def test_components_beyond_the_rank_are_still_orthonormal(rank):
    model = TruncatedSVD(5, random_state=0).fit(data(30, rank) @ data(rank, 50))
    np.testing.assert_allclose(model.components_ @ model.components_.T, np.eye(5), atol=1e-10)
    np.testing.assert_allclose(model.singular_values_[rank:], 0, atol=1e-10)


def test_threads_do_not_change_the_answer():
    X = sparse.csr_array(data(1500, 400))
    assert_same_bits_on_any_threads(lambda: TruncatedSVD(8, random_state=0).fit_transform(X))


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, data(9, 3) * np.nan, "NaN"),
        ({}, data(9, 3) * 1e200, "so large"),
        ({"n_components": 4}, data(9, 3), "at most n_features=3"),
        ({"n_components": 3, "algorithm": "arpack"}, data(9, 3), "less than"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        TruncatedSVD(**options).fit(X)
