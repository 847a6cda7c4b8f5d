import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit, softmax
from sklearn import neural_network as peer
from sklearn.datasets import load_digits
from sklearn.utils.estimator_checks import parametrize_with_checks

from brisklearn._base.call import native_call
from brisklearn._native import nets as kernels
from brisklearn.neural_network import BernoulliRBM
from brisklearn.reference import rbm as reference
from tests.support import FORMS, assert_interruptible, assert_same_bits_on_any_threads

DIGITS = load_digits().data[:600] / 16
FLIPS = "score_samples flips a random feature in each row"


@parametrize_with_checks(
    [BernoulliRBM(20, n_iter=2)],
    expected_failed_checks=lambda _: {
        "check_methods_subset_invariance": FLIPS,
        "check_methods_sample_order_invariance": FLIPS,
    },
)
def test_conforms_to_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.kernel
@given(
    st.sampled_from([1, 17, 64, 400, 600]),
    st.sampled_from([1, 16, 70, 150]),
    st.sampled_from([1, 10, 16, 33]),
    st.sampled_from([1, 7, 45]),
    st.sampled_from([np.float32, np.float64]),
)
def test_steps_agree_with_the_reference_when_no_draw_is_in_doubt(visible, hidden, batch, rows, dtype):
    # Huge visible biases settle the fantasies, and so the weights do not depend on the chains.
    rng = np.random.default_rng(0)
    X, biases = rng.random((rows, visible)), rng.choice([-60.0, 60.0], visible)
    arrays = [rng.normal(0, 0.05, (visible, hidden)), biases, rng.normal(size=hidden), np.ones((batch, hidden))]
    found, machine = [array.astype(dtype) for array in arrays], reference.Machine(*arrays)
    kernels.train_rbm(native_call(None), X, found, 1, 0.005, 0)
    for data in np.split(X, range(batch, rows, batch)):
        machine.step(data, 0.005 * len(data) / min(batch, rows), rng)
    for array, expected in zip(found[:3], arrays[:3], strict=True):
        np.testing.assert_allclose(array, expected, atol=2e-4 if dtype == np.float32 else 1e-11)


@pytest.mark.kernel
def test_the_chains_reach_the_distribution_of_the_model():
    rng = np.random.default_rng(0)
    weights, visible_biases, hidden_biases = rng.normal(size=(5, 3)), rng.normal(size=5), rng.normal(size=3)
    states = np.array(list(itertools.product([0, 1], repeat=3)))
    exact = softmax(states @ hidden_biases + np.logaddexp(0, states @ weights.T + visible_biases).sum(axis=1))
    chains = np.zeros((20_000, 3))
    kernels.train_rbm(native_call(None), np.ones((1, 5)), [weights, visible_biases, hidden_biases, chains], 20, 0, 0)
    np.testing.assert_allclose(np.bincount((chains @ [4, 2, 1]).astype(int), minlength=8) / 20_000, exact, atol=0.01)


def test_it_learns_as_well_as_scikit_learn():
    def error(kind):
        model = kind(32, n_iter=40, random_state=0).fit(DIGITS)
        return np.mean((expit(model.transform(DIGITS) @ model.components_ + model.intercept_visible_) - DIGITS) ** 2)

    assert error(BernoulliRBM) < min(1.1 * error(peer.BernoulliRBM), 0.8 * DIGITS.var(axis=0).mean())


@pytest.mark.kernel
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize("rows", [1, 100])
def test_the_same_weights_give_scikit_learns_features_and_scores(rows, form):
    model, other = BernoulliRBM(20, n_iter=2, random_state=0).fit(DIGITS), peer.BernoulliRBM(random_state=0)
    vars(other).update({name: value for name, value in vars(model).items() if name.endswith("_")})
    for method in ("transform", "score_samples"):
        np.testing.assert_allclose(getattr(model, method)(form(DIGITS[:rows])), getattr(other, method)(DIGITS[:rows]))


def test_gibbs_draws_from_the_next_states_distribution():
    model = BernoulliRBM(1, n_iter=0, random_state=0).fit([[0, 1]])
    model.components_, model.intercept_visible_ = np.array([[2.0, -3.0]]), np.array([-1.0, 1.0])
    expected = expit(2) * expit([1, -2]) + expit(-2) * expit([-1, 1])
    np.testing.assert_allclose(model.gibbs(np.tile([1, 0], (20_000, 1))).mean(axis=0), expected, atol=0.01)
    assert len({tuple(model.gibbs([1, 0])) for _ in range(50)}) > 1


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_x_gives_the_same_model(form):
    found, expected = (BernoulliRBM(9, n_iter=1, random_state=0).fit(X) for X in (FORMS[form](DIGITS), DIGITS))
    np.testing.assert_array_equal(found.components_, expected.components_)


@pytest.mark.parametrize("rows", [1, 600])
def test_partial_fit_is_unbiased_whatever_the_size_of_a_piece(rows):
    X = (np.random.default_rng(0).random((600, 4)) < [0.1, 0.3, 0.7, 0.9]).astype(float)
    model = BernoulliRBM(2, learning_rate=0.02 if rows == 1 else 0.2, random_state=0)
    for piece in np.split(X, 600 // rows) * 2:
        model.partial_fit(piece)
    v = np.zeros((4000, 4))
    for _ in range(10):
        v = model.gibbs(v)
    np.testing.assert_allclose(v.mean(axis=0), X.mean(axis=0), atol=0.08)


def test_a_pickled_machine_goes_on_alike():
    model = BernoulliRBM(8, n_iter=1, random_state=0).fit(DIGITS)
    twin = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(twin.partial_fit(DIGITS).components_, model.partial_fit(DIGITS).components_)
    assert model.set_params(batch_size=25).partial_fit(DIGITS).h_samples_.shape == (25, 8)


@pytest.mark.kernel
def test_threads_do_not_change_the_bits():
    X = np.random.default_rng(0).random((100, 1000), np.float32)

    def compute():
        model = BernoulliRBM(330, batch_size=24, n_iter=1, random_state=0).fit(X)
        return model.components_, model.intercept_hidden_, model.intercept_visible_, model.h_samples_

    assert_same_bits_on_any_threads(compute)


def test_ctrl_c_stops_a_fit_and_leaves_no_model():
    model = BernoulliRBM(n_iter=10**6)
    assert_interruptible(lambda: model.fit(DIGITS), after=0.15)
    assert not hasattr(model, "components_")


def test_bad_input_names_its_cause_and_changes_nothing():
    model, spoilt = BernoulliRBM(8, n_iter=1, random_state=0).fit(DIGITS), DIGITS.copy()
    before, spoilt[55, 3] = model.components_.copy(), np.inf
    for method in (model.fit, model.partial_fit, model.transform, model.score_samples, model.gibbs):
        with pytest.raises(ValueError, match="row 55, column 3"):
            method(spoilt)
    with pytest.raises(ValueError, match="overflowed"):
        model.partial_fit(DIGITS * 1e200)
    with pytest.raises(ValueError, match="63 features"):
        model.gibbs(DIGITS[0, 1:])
    np.testing.assert_array_equal(model.components_, before)
    model.intercept_visible_ = np.zeros(3)
    with pytest.raises(ValueError, match="do not fit"):
        model.partial_fit(DIGITS)


def test_a_seed_gives_the_same_machine_in_both_precisions():
    X = np.random.default_rng(0).random((30, 12))
    wide, narrow = (BernoulliRBM(8, n_iter=2, random_state=0).fit(X.astype(kind)) for kind in (np.float64, np.float32))
    np.testing.assert_allclose(narrow.components_, wide.components_, atol=1e-5)


def test_scores_do_not_depend_on_how_the_rows_are_cut_into_blocks(monkeypatch):
    X = np.random.default_rng(0).integers(2, size=(50, 6))
    model = BernoulliRBM(8, n_iter=2, random_state=0).fit(X)
    whole = model.score_samples(X)
    monkeypatch.setattr("brisklearn.neural_network._rbm._VALUES_A_BLOCK", 50)
    np.testing.assert_array_equal(model.score_samples(X), whole)
