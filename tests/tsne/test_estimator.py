import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import manifold
from sklearn.datasets import load_digits, make_blobs
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn._base.call import native_call
from brisklearn.manifold import TSNE
from brisklearn.manifold._neighbors import MOST_EXACT_ROWS, among_themselves
from brisklearn.manifold._projection import principal_coordinates
from brisklearn.neighbors._references import References
from brisklearn.reference import tsne as reference
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

DIGITS, LABELS = load_digits(return_X_y=True)
# Without the ties that whole numbers bring, which forms and units may break differently.
X = DIGITS[:400] + np.random.default_rng(0).uniform(0, 0.01, (400, 64)) * (DIGITS[:400] > 0)
P = reference.affinities(X)


@pytest.fixture(scope="module")
def fitted():
    return TSNE().fit(X)


def assert_as_good(embedding, fitted):
    assert reference.divergence(P, embedding) < 1.08 * fitted.kl_divergence_


def nearest_label_accuracy(embedding, labels):
    return (KNeighborsClassifier(1).fit(embedding, labels).predict(None) == labels).mean()


@parametrize_with_checks([TSNE(perplexity=2, max_iter=250)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_map_and_attributes_match_scikit_learns(fitted):
    theirs = manifold.TSNE().fit(X)
    assert fitted.kl_divergence_ < 1.02 * reference.divergence(P, theirs.embedding_)
    assert (fitted.n_iter_, fitted.learning_rate_) == (theirs.n_iter_, theirs.learning_rate_)
    assert fitted.embedding_.dtype == theirs.embedding_.dtype
    assert list(fitted.get_feature_names_out()) == list(theirs.get_feature_names_out())
    assert theirs.get_params().items() <= fitted.get_params().items()


@pytest.mark.kernel
@pytest.mark.parametrize(
    "options",
    [{}, {"max_iter": 250}, {"max_iter": 261}, {"exaggeration": 3}, {"n_components": 1}, {"n_components": 3}],
    ids=str,
)
def test_the_divergence_is_that_of_the_embedding_returned(options):
    model = TSNE(**options).fit(X)
    assert model.kl_divergence_ == pytest.approx(reference.divergence(P, model.embedding_), abs=1e-3)


@pytest.mark.parametrize("metric", ["cosine", "manhattan"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_the_metric_decides_the_affinities(metric, layout):
    model = TSNE(metric=metric, max_iter=300).fit(layout(X))
    expected = reference.divergence(reference.affinities(X, metric=metric), model.embedding_)
    assert model.kl_divergence_ == pytest.approx(expected, abs=1e-3)


def test_the_exact_method_gives_every_pair_an_affinity():
    model = TSNE(method="exact", perplexity=5).fit(X[:100])
    distances = cdist(X[:100], X[:100]) + np.diag(np.full(100, 1e3))
    order = distances.argsort()
    conditionals = np.zeros((100, 100))
    np.put_along_axis(conditionals, order, reference.calibrate(np.sort(distances), 5), 1)
    dense = sparse.coo_array((conditionals + conditionals.T) / 200)
    assert model.kl_divergence_ == pytest.approx(reference.divergence(dense, model.embedding_), abs=1e-5)


@pytest.mark.parametrize("distances", [cdist(X, X), kneighbors_graph(X, 90, mode="distance")], ids=["dense", "graph"])
def test_precomputed_distances_give_as_good_a_map(distances, fitted):
    assert_as_good(TSNE(metric="precomputed", init=fitted.embedding_ / 1e5).fit_transform(distances), fitted)


@pytest.mark.parametrize("form", [*FORMS.values(), pd.DataFrame, np.float32], ids=[*FORMS, "frame", "float32"])
def test_any_form_gives_as_good_a_map(form, fitted):
    assert_as_good(TSNE().fit_transform(form(X)), fitted)


@pytest.mark.parametrize(
    "changed",
    [X * 1e-8, X * 1e8, X + 1e6, X * 1e-200, X * 1e200, np.float32(X * 1e-30), np.float32(X * 1e30)],
    ids=["1e-8", "1e8", "offset", "1e-200", "1e200", "1e-30 in float32", "1e30 in float32"],
)
def test_units_and_offsets_do_not_matter(changed, fitted):
    assert_as_good(TSNE().fit_transform(changed), fitted)


@pytest.mark.parametrize(("far", "dtype"), [(1e6, np.float64), (1e300, np.float64), (3e38, np.float32)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_far_outlier_does_not_collapse_the_rest(far, dtype, layout, fitted):
    spoilt = layout(np.vstack([X, np.full(64, far)]).astype(dtype))
    assert_as_good(TSNE().fit_transform(spoilt)[:-1], fitted)
    starts = [principal_coordinates(rows, 2, None)[: len(X), 1] for rows in (X, spoilt)]
    assert np.corrcoef(starts)[0, 1] > 0.999


def test_clusters_far_apart_keep_their_inner_structure():
    embedding = TSNE().fit_transform(X + 1e10 * (np.arange(len(X)) % 2)[:, None])
    assert nearest_label_accuracy(embedding, LABELS[: len(X)]) > 0.95


@pytest.mark.parametrize("centres", [1, 2, 8])
def test_exaggeration_does_not_fuse_points_for_good(centres):
    rows = make_blobs(2000, 50, centers=centres, random_state=0)[0]
    embedding = TSNE(max_iter=500).fit_transform(rows)
    assert len(np.unique(embedding, axis=0)) == len(rows)
    assert embedding.std(axis=0).min() > 1


@pytest.mark.parametrize("rows", [np.ones((100, 3)), sparse.csr_array((100, 3)), X[:2, 20:21], X[:3]], ids=np.shape)
def test_constant_and_tiny_data_give_a_finite_map(rows):
    model = TSNE(perplexity=min(30, rows.shape[0] - 1)).fit(rows)
    assert np.isfinite(model.embedding_).all()
    assert 0 <= model.kl_divergence_ < np.inf


def test_many_duplicates_stay_together():
    groups = np.arange(5000) % 20
    model = TSNE(max_iter=300).fit(X[groups])
    assert 0 <= model.kl_divergence_ < np.inf
    assert nearest_label_accuracy(model.embedding_, groups) == 1


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_wide_rows_are_searched_through_a_guide(layout, metric):
    wide = layout(np.tile(X, 5))
    fits = [TSNE(metric=metric, neighbors=way, max_iter=250).fit_transform(wide) for way in ("approximate", "exact")]
    np.testing.assert_array_equal(*fits)  # so few rows that the search gives up on cells


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_many_rows_get_nearly_all_their_neighbours(layout):
    rng = np.random.default_rng(0)
    rows = layout(rng.normal(size=(MOST_EXACT_ROWS + 1, 5)) @ rng.normal(size=(5, 8)))
    references = References("cosine", {}, rows)
    found = among_themselves(native_call(None), references, 10, exact=False)[0][:200]
    true = references.nearest(native_call(None), rows[:200], 11)[0][:, 1:]
    assert (found[:, :, None] == true[:, None]).any(axis=2).mean() > 0.99


@pytest.mark.parametrize("metric", ["chebyshev", "correlation", "sqeuclidean"])
def test_another_metric_maps_as_well_as_its_distances_do(metric):
    options = {"init": "random", "random_state": 0}
    model, given = TSNE(metric=metric, **options).fit(X), TSNE(metric="precomputed", **options).fit(cdist(X, X, metric))
    assert model.kl_divergence_ == pytest.approx(given.kl_divergence_, rel=0.1)
    np.testing.assert_allclose(model.transform(X[:5]), model.embedding_[:5])


def test_exaggeration_draws_the_map_in(fitted):
    assert TSNE(exaggeration=4).fit_transform(X).std() < fitted.embedding_.std() / 2


def test_only_a_random_start_depends_on_the_seed():
    def fit(init, seed):
        return TSNE(init=init, random_state=seed, max_iter=250).fit_transform(X[:100])

    np.testing.assert_array_equal(fit("pca", 0), fit("pca", 1))
    np.testing.assert_array_equal(fit("random", 0), fit("random", 0))
    assert (fit("random", 0) != fit("random", 1)).any()


def test_a_given_start_is_not_changed(fitted):
    start = fitted.embedding_.copy()
    TSNE(init=start, max_iter=250).fit(X)
    np.testing.assert_array_equal(start, fitted.embedding_)


def test_a_fit_that_has_stalled_stops():
    assert TSNE(min_grad_norm=1e3).fit(X).n_iter_ == 299
    assert TSNE(learning_rate=1e-30, min_grad_norm=0, n_iter_without_progress=60).fit(X).n_iter_ == 399


@pytest.mark.parametrize("options", [{}, {"n_components": 3}, {"metric": "cosine"}, {"exaggeration": 2}], ids=str)
def test_new_points_land_among_their_own_class(options):
    order = np.random.default_rng(0).permutation(len(DIGITS))
    old, new = order[:1000], order[1000:1400]
    model = TSNE(max_iter=500, **options).fit(DIGITS[old])
    placed = model.transform(DIGITS[new])
    assert KNeighborsClassifier().fit(model.embedding_, LABELS[old]).score(placed, LABELS[new]) > 0.96
    assert cdist(placed, model.embedding_).min() > 0


def test_a_row_is_placed_alike_in_any_company_form_or_copy_of_the_model(fitted):
    new = DIGITS[400:450]
    placed = fitted.transform(new)
    np.testing.assert_array_equal(fitted.transform(new[7:8]), placed[7:8])
    np.testing.assert_array_equal(fitted.transform(sparse.csr_array(new)), placed)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(new), placed)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_training_rows_are_placed_where_they_are(metric, layout):
    model = TSNE(metric=metric, max_iter=250).fit(layout(X))
    np.testing.assert_array_equal(model.transform(X), model.embedding_)


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_changing_the_training_rows_does_not_change_the_model(layout):
    rows = layout(X[:100])
    model = TSNE(max_iter=250).fit(rows)
    placed = model.transform(X[100:120])
    rows *= 3
    np.testing.assert_array_equal(model.transform(X[100:120]), placed)


def test_a_read_only_file_is_not_copied_into_the_model(tmp_path):
    np.save(tmp_path / "rows.npy", X[:100])
    rows = np.load(tmp_path / "rows.npy", mmap_mode="r")
    assert np.shares_memory(TSNE(max_iter=250).fit(rows)._training_rows, rows)


def test_new_points_are_placed_from_precomputed_distances():
    options = {"init": "random", "random_state": 0, "max_iter": 300}
    by_distance, by_feature = TSNE(metric="precomputed", **options).fit(cdist(X, X)), TSNE(**options).fit(X)
    by_feature.embedding_ = by_distance.embedding_
    new = DIGITS[400:450]
    np.testing.assert_allclose(by_distance.transform(cdist(new, X)), by_feature.transform(new), atol=0.01)
    with pytest.raises(ValueError, match="no neighbour"):
        by_distance.transform(sparse.csr_array((1, len(X))))


def test_a_callback_sees_the_map_form_without_changing_it(fitted):
    seen = []
    model = TSNE(callback=lambda *state: seen.append(state), callback_interval=125).fit(X)
    assert [steps for steps, _, _ in seen] == list(range(125, 1001, 125))
    for _, divergence, embedding in seen:
        assert divergence == pytest.approx(reference.divergence(P, embedding), abs=0.02)
    np.testing.assert_array_equal(model.embedding_, fitted.embedding_)
    np.testing.assert_array_equal(seen[-1][2], fitted.embedding_)


def test_a_callback_can_stop_the_fit():
    seen = []
    model = TSNE(callback=lambda steps, _, embedding: seen.append(embedding) or steps == 100).fit(X)
    assert model.n_iter_ == 99
    np.testing.assert_array_equal(model.embedding_, seen[-1])


def test_a_callbacks_error_leaves_no_model():
    model = TSNE(callback=lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.fit(X)
    assert not hasattr(model, "n_features_in_")


def test_verbose_shows_the_divergence(capsys):
    model = TSNE(verbose=1, max_iter=300).fit(X)
    shown = capsys.readouterr().err
    assert "300/300" in shown
    assert f"KL={model.kl_divergence_:.5g}" in shown


def test_threads_do_not_change_the_map():
    rows = np.random.default_rng(0).normal(size=(4200, 5))

    def fit():
        model = TSNE(perplexity=5, callback=lambda *_: True, callback_interval=105).fit(rows)
        return model.embedding_, model.kl_divergence_, model.transform(rows[:200] + 0.1)

    assert_same_bits_on_any_threads(fit)


def test_ctrl_c_stops_a_fit():
    assert_interruptible(lambda: TSNE(max_iter=10**9, n_iter_without_progress=10**9, min_grad_norm=0).fit(DIGITS))


def with_value(value):
    spoilt = X[:50].copy()
    spoilt[3, 5] = value
    return spoilt


PRECOMPUTED = {"metric": "precomputed", "init": "random"}


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({}, with_value(np.nan), "NaN"),
        ({"init": "random"}, with_value(np.inf), "infinity"),
        ({"init": "random", "neighbors": "approximate", "perplexity": 2}, with_value(np.nan), "NaN"),
        ({}, X[:0], "0 sample"),
        ({}, X[0], "2D array"),
        ({}, X[:30], "perplexity"),
        ({"n_components": 4}, X, "n_components"),
        ({"metric": "euclid"}, X, "metric"),
        ({"metric": lambda a, b: -1}, X[:40], "negative"),
        ({"metric_params": {"p": 3}}, X, "metric_params"),
        ({"init": np.zeros((5, 2))}, X, "init has shape"),
        ({"init": np.full((400, 2), np.nan)}, X, "init contains NaN"),
        ({"init": X[:, 20:22] * 1e30}, X, "too large"),
        ({"learning_rate": 1e35}, X, "learning_rate"),
        ({"metric": "precomputed"}, cdist(X, X), "init="),
        (PRECOMPUTED, X, "square"),
        (PRECOMPUTED, -cdist(X, X), "Negative"),
        (PRECOMPUTED, kneighbors_graph(X, 10, mode="distance"), "Row 0 .* has 10 neighbours"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(options, rows, message):
    with pytest.raises(ValueError, match=message):
        TSNE(**options).fit(rows)
