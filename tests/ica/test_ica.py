import numpy as np
import pytest
from sklearn import decomposition as peer
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn.decomposition import FastICA
from brisklearn.reference import ica as reference
from tests.support import DENSE_FORMS, assert_interruptible, assert_same_bits_on_any_threads


def mixtures(rows, count, cols=None, seed=0):
    rng = np.random.default_rng(seed)
    sources = rng.laplace(size=(rows, count))
    return sources @ rng.normal(size=(count, cols or count)), sources


def worst_match(found, sources):
    count = sources.shape[1]
    return np.abs(np.corrcoef(sources.T, found.T)[:count, count:]).max(axis=1).min()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([FastICA()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.kernel
@pytest.mark.parametrize(("rows", "count"), [(50, 1), (255, 2), (1025, 3), (3001, 9), (6000, 17)])
def test_agrees_with_the_reference(rows, count):
    X, _ = mixtures(rows, count)
    start = np.random.default_rng(1).normal(size=(count, count))
    np.testing.assert_allclose(FastICA(w_init=start).fit(X).components_, reference.unmixing_matrix(X, start), atol=1e-6)


@pytest.mark.kernel
@pytest.mark.parametrize("algorithm", ["parallel", "deflation"])
@pytest.mark.parametrize(
    "options",
    [{}, {"fun": "exp"}, {"fun": "cube"}, {"fun_args": {"alpha": 1.5}}, {"n_components": 3}]
    + [{"whiten": whiten} for whiten in ("arbitrary-variance", False)],
)
def test_agrees_with_scikit_learn(algorithm, options):
    X, _ = mixtures(2003, 5)
    if options.get("whiten") is False:
        X = peer.PCA(whiten=True).fit_transform(X)
    ours, theirs = (kind(algorithm=algorithm, random_state=0, **options).fit(X) for kind in (FastICA, peer.FastICA))
    for name in ("components_", "mixing_", "mean_", "whitening_", "n_iter_"):
        np.testing.assert_allclose(getattr(ours, name, 0), getattr(theirs, name, 0), atol=1e-7)
    found = ours.transform(X)
    np.testing.assert_allclose(found, theirs.transform(X), atol=1e-7)
    np.testing.assert_allclose(ours.inverse_transform(found), theirs.inverse_transform(found), atol=1e-7)


@pytest.mark.kernel
def test_an_offset_changes_nothing():
    X, _ = mixtures(3000, 4)
    np.testing.assert_allclose(*(FastICA(random_state=0).fit_transform(X + offset) for offset in (0, 1e8)), atol=1e-5)


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("units", [1, [1e-4, 1, 1e4, 1]])
def test_sources_are_recovered_in_any_units(dtype, units):
    X, sources = mixtures(5000, 4)
    found = FastICA(random_state=0).fit_transform((X * units).astype(dtype))
    assert found.dtype == dtype
    assert worst_match(found, sources) > 0.99
    np.testing.assert_allclose(np.cov(found.T, bias=True), np.eye(4), atol=1e-3)


@pytest.mark.parametrize(("dtype", "offset"), [(np.float32, 0), (np.float64, 0), (np.float64, 1e8)])
def test_rounding_is_not_taken_for_a_source(dtype, offset):
    X, sources = mixtures(3000, 3, cols=6)
    X[:, 0] = 0.1
    X = (X + offset).astype(dtype)
    found = FastICA(random_state=0).fit_transform(X)
    assert found.shape == sources.shape
    assert worst_match(found, sources) > 0.99
    with pytest.warns(UserWarning, match="only 3 direction"):
        FastICA(5, random_state=0).fit(X)


@pytest.mark.kernel
def test_same_bits_on_any_threads():
    X, _ = mixtures(20_000, 6)
    assert_same_bits_on_any_threads(lambda: FastICA(random_state=0).fit_transform(X))


@pytest.mark.parametrize("form", DENSE_FORMS.values())
def test_input_forms(form):
    X, _ = mixtures(500, 3)
    np.testing.assert_allclose(*(FastICA(random_state=0).fit_transform(each) for each in (X, form(X))), atol=1e-9)


@pytest.mark.parametrize("algorithm", ["parallel", "deflation"])
def test_running_out_of_steps_warns(algorithm):
    with pytest.warns(ConvergenceWarning, match="1 steps"):
        FastICA(algorithm=algorithm, max_iter=1, random_state=0).fit(mixtures(500, 3)[0])


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, np.full((9, 2), 0.1), "all its rows are the same"),
        ({"whiten": False}, [[0, 1], [np.nan, 2]], "NaN"),
        ({"w_init": np.eye(3)}, mixtures(50, 2)[0], r"shape \(2, 2\)"),
        ({"w_init": [[1, 0], [0, 0]]}, mixtures(50, 2)[0], "singular"),
        ({"fun_args": {"alpha": 3}}, np.eye(2), "from 1 to 2"),
        ({"fun": "tanh"}, np.eye(2), "'fun'"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        FastICA(**options).fit(X)


def test_ctrl_c():
    X, _ = mixtures(5000, 4)
    assert_interruptible(lambda: FastICA(tol=0, max_iter=10**9).fit(X))


@pytest.mark.parametrize("algorithm", ["parallel", "deflation"])
def test_a_function_takes_the_steps_of_the_named_contrast(algorithm):
    def power(sources, exponent):
        return sources**exponent, (exponent * sources ** (exponent - 1)).mean(axis=-1)

    rng = np.random.default_rng(0)
    X = rng.laplace(size=(1000, 3)) @ rng.normal(size=(3, 3))
    named = FastICA(algorithm=algorithm, fun="cube", random_state=0).fit(X)
    given = FastICA(algorithm=algorithm, fun=power, fun_args={"exponent": 3}, random_state=0).fit(X)
    np.testing.assert_allclose(given.components_, named.components_)
    assert given.n_iter_ == named.n_iter_
    unaveraged = FastICA(algorithm=algorithm, fun=lambda s: (s**3, 3 * s**2), random_state=0).fit(X)
    np.testing.assert_allclose(unaveraged.components_, named.components_)
    with pytest.raises(ValueError, match="returned NaN"):
        FastICA(algorithm=algorithm, fun=power, fun_args={"exponent": np.nan}).fit(X)
