import numpy as np
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.decomposition import PCA
from brisklearn.reference import decomposition as reference
from tests.support import FORMS

ATTRIBUTES = [
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
    "mean_",
    "noise_variance_",
    "n_components_",
    "n_samples_",
]


def data(rows, columns):
    """Rows whose variance falls off along random directions."""
    rng = np.random.default_rng(0)
    rank = min(rows, columns)
    return (rng.normal(size=(rows, rank)) * (0.7 ** np.arange(rank) + 1e-3)) @ rng.normal(size=(rank, columns)) + 1


def assert_same_model(ours, X, tolerance=1e-7, **options):
    theirs = decomposition.PCA(ours.n_components, svd_solver="full", **options).fit(X)
    for name in ATTRIBUTES:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), tolerance, tolerance, err_msg=name)
    return theirs


@parametrize_with_checks([PCA(), PCA(1, whiten=True, svd_solver="randomized")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(500, 30), (30, 500), (40, 40), (210, 1100)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_tall_wide_and_sparse_data_give_scikit_learns_model(shape, layout):
    X = data(*shape)
    ours = PCA(4).fit(layout(X))
    theirs = assert_same_model(ours, X)
    np.testing.assert_allclose(ours.transform(layout(X)), theirs.transform(X), atol=1e-7)


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "arpack", "randomized"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_solver_gives_the_same_model(solver, dtype):
    X = data(200, 30).astype(dtype)
    ours = PCA(3, svd_solver=solver, random_state=0).fit(X)
    assert_same_model(ours, X.astype(np.float64), 1e-4 if dtype == np.float32 else 1e-7)
    assert ours.components_.dtype == ours.transform(X).dtype == dtype


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_gives_the_same_model(form):
    assert_same_model(PCA(3).fit(form(data(80, 6))), data(80, 6))


@pytest.mark.parametrize("n_components", [None, 0.5, 0.99, "mle"])
def test_all_components_or_a_share_of_the_variance_can_be_kept(n_components):
    assert_same_model(PCA(n_components).fit(data(100, 8)), data(100, 8))


@pytest.mark.parametrize("shape", [(6, 20), (6, 1200)])
def test_all_components_of_wide_sparse_data_restore_it(shape):
    X = data(*shape)
    model = PCA().fit(sparse.csr_array(X))
    assert model.n_components_ == 6
    np.testing.assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-8)


def test_whitening_and_its_inverse_are_scikit_learns():
    X = data(100, 8)
    ours = PCA(3, whiten=True).fit(X)
    theirs = assert_same_model(ours, X, whiten=True)
    scores = ours.transform(X)
    np.testing.assert_allclose(scores, theirs.transform(X), atol=1e-8)
    np.testing.assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-8)


@pytest.mark.parametrize("n_components", [0, 3, 8])
@pytest.mark.parametrize("whiten", [False, True])
def test_the_probabilistic_model_is_scikit_learns_without_whitening(n_components, whiten):
    X = data(100, 8)
    ours, theirs = PCA(n_components, whiten=whiten).fit(X), decomposition.PCA(n_components).fit(X)
    np.testing.assert_allclose(ours.get_covariance(), theirs.get_covariance(), rtol=1e-6)
    np.testing.assert_allclose(ours.get_precision(), theirs.get_precision(), rtol=1e-6)
    np.testing.assert_allclose(ours.score_samples(sparse.csr_array(X)), theirs.score_samples(X), rtol=1e-6)
    assert ours.score(X) == pytest.approx(theirs.score(X))


def test_no_components_leave_the_mean():
    X = data(20, 4)
    model = PCA(0, whiten=True).fit(X)
    assert model.transform(X).shape == (20, 0)
    assert model.noise_variance_ == pytest.approx(X.var(axis=0, ddof=1).mean())


def test_a_model_without_variance_has_no_likelihood():
    with pytest.raises(ValueError, match="no variance"):
        PCA(1).fit(np.ones((5, 3))).score(np.ones((1, 3)))


@pytest.mark.parametrize("shape", [(500, 10), (20, 100)])
@pytest.mark.parametrize("solver", ["auto", "full", "covariance_eigh", "arpack", "randomized"])
def test_an_offset_changes_nothing(shape, solver):
    X = data(*shape)
    np.testing.assert_allclose(PCA(3, svd_solver=solver).fit_transform(X + 1e8), PCA(3).fit_transform(X), atol=1e-5)


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(600, 520), (510, 540)])
def test_the_default_is_exact_on_a_flat_spectrum(shape):
    X = np.random.default_rng(0).normal(size=shape)
    model, (axes, variances) = PCA(5).fit(X), reference.pca(X, 5)
    np.testing.assert_allclose(model.explained_variance_, variances, rtol=1e-12)
    np.testing.assert_allclose(abs(model.components_ @ axes.T), np.eye(5), atol=1e-8)


def test_repeated_variances_are_all_found():
    X = np.tile(np.eye(520), (2, 1))  # one-hot columns of equal counts
    np.testing.assert_allclose(PCA(20).fit(X).explained_variance_, 2 / (len(X) - 1))


@pytest.mark.parametrize("rank", [1, 4, 9])
def test_minkas_estimate_finds_the_rank_under_noise(rank):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, rank)) @ rng.normal(size=(rank, 15)) + rng.normal(size=(400, 15)) / 4
    assert PCA("mle").fit(X).n_components_ == decomposition.PCA("mle").fit(X).n_components_ == rank


@pytest.mark.parametrize(("dtype", "unit"), [(np.float64, 1e9), (np.float32, 1e4)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_column_in_large_units_does_not_drown_the_rest(dtype, unit, layout):
    X = (data(500, 4) * [1, 1, unit, 1]).astype(dtype)
    expected = np.linalg.svd(X - X.mean(axis=0, dtype=np.float64), compute_uv=False)
    np.testing.assert_allclose(PCA().fit(layout(X)).singular_values_, expected, rtol=1e-4)


@pytest.mark.parametrize(("dtype", "gap"), [(np.float64, 1e-8), (np.float32, 1e-3)])
def test_nearly_equal_columns_are_whitened_to_unit_variance(dtype, gap):
    X = (np.random.default_rng(0).normal(size=(200, 2)) @ [[1, 1], [0, gap]]).astype(dtype)
    np.testing.assert_allclose(PCA(whiten=True).fit_transform(X).std(axis=0, ddof=1), 1, rtol=1e-3)


def test_masked_coordinates_are_refused():
    with pytest.raises(ValueError, match="NaN"):
        PCA(2).fit(data(9, 3)).inverse_transform(np.ma.masked_equal([[1.0, 2.0]], 2))


@pytest.mark.parametrize("solver", ["auto", "covariance_eigh", "arpack", "randomized"])
def test_constant_data_has_no_variance(solver):
    model = PCA(2, whiten=True, svd_solver=solver).fit(np.ones((20, 4)))
    np.testing.assert_array_equal(model.explained_variance_ratio_, 0)
    np.testing.assert_array_equal(model.transform(np.ones((1, 4))), 0)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, data(9, 3) * np.nan, "NaN"),
        ({}, data(9, 3) * np.inf, "infinity"),
        ({}, data(9, 3) * 1e200, "so large"),
        ({}, data(3, 9) * 1e200, "so large"),
        ({}, np.ones((0, 3)), "0 sample"),
        ({}, np.ones((1, 3)), "1 sample"),
        ({}, np.ones(3), "2D array"),
        ({"n_components": 4}, data(9, 3), "between 0 and"),
        ({"n_components": "mle"}, data(3, 9), "n_samples >= n_features"),
        ({"n_components": 3, "svd_solver": "arpack"}, data(9, 3), "less than"),
        ({"n_components": 0.5, "svd_solver": "randomized"}, data(9, 3), "share"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        PCA(**options).fit(X)


@pytest.mark.parametrize("rows", [8, 30, 2000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_constant_and_dependent_sparse_columns_leave_the_other_variances_whole(rows, dtype):
    rng = np.random.default_rng(rows)
    one_hot, constants = np.eye(5)[rng.integers(5, size=rows)], np.full((rows, 4), [0, 0.1, 1 / 3, 1e6 + 0.1])
    X = np.column_stack([one_hot, constants, 1.7e9 + 1e7 * rng.normal(size=rows)]).astype(dtype)
    expected = np.linalg.svd(X - X.mean(axis=0, dtype=np.float64), compute_uv=False)
    squares = PCA().fit(sparse.csr_array(X)).singular_values_ ** 2
    np.testing.assert_allclose(squares, expected**2, rtol=1e-5, atol=10 * rows * np.finfo(dtype).eps)
