import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.datasets import load_digits, load_iris

from brisklearn import neural_network as keras
from brisklearn.neural_network import (
    SGD,
    Activation,
    Adam,
    Callback,
    Conv2D,
    Dense,
    Dropout,
    EarlyStopping,
    Flatten,
    Input,
    MaxPooling2D,
    RMSprop,
    Sequential,
    to_categorical,
)

X, LABELS = load_iris(return_X_y=True)
X = (X - X.mean(axis=0)) / X.std(axis=0)
ONE_HOT = to_categorical(LABELS)
SPARSE_LOSS = "sparse_categorical_crossentropy"


def compiled(*layers, loss=SPARSE_LOSS, optimizer="adam", metrics=None):
    model = Sequential(layers or [Input((4,)), Dense(8, "relu"), Dropout(0.2), Dense(3, "softmax")], random_state=0)
    model.compile(optimizer, loss, metrics=metrics)
    return model


def weights_after(model, *data, **options):
    model.fit(*data, verbose=0, **options)
    return model.get_weights()


def test_a_beginners_script_learns_digits(capsys):
    digits = load_digits()
    x, y = digits.images.reshape(-1, 8, 8, 1) / 16, to_categorical(digits.target)
    model = Sequential(random_state=0)
    model.add(Conv2D(16, kernel_size=(3, 3), padding="same", input_shape=(8, 8, 1)))
    model.add(Activation("relu"))
    model.add(MaxPooling2D(pool_size=(2, 2)))
    model.add(Flatten())
    model.add(Dropout(0.25))
    model.add(Dense(10, activation="softmax"))
    model.compile(optimizer="adam", loss="categorical_crossentropy", metrics=["accuracy"])
    model.summary()
    history = model.fit(x, y, epochs=30, validation_split=0.3, callbacks=[EarlyStopping(patience=2)]).history

    assert list(history) == ["loss", "accuracy", "val_loss", "val_accuracy"]
    assert history["val_accuracy"][-1] > 0.88
    assert model.evaluate(x[1257:], y[1257:]) == [history["val_loss"][-1], history["val_accuracy"][-1]]
    assert [array.shape for array in model.get_weights()] == [(3, 3, 1, 16), (16,), (256, 10), (10,)]
    printed = " ".join(capsys.readouterr().out.split())
    for part in ("max_pooling2d (MaxPooling2D) (None, 4, 4, 16) 0", "Total parameters: 2,730", "Epoch 2/30 - loss"):
        assert part in printed


def binary_entropy(p, y):
    return -(y * np.log(p) + (1 - y) * np.log(1 - p)).mean(axis=1)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("loss", "activation", "y", "formula"),
    [
        (SPARSE_LOSS, "softmax", LABELS, lambda p, y: -np.log(p[np.arange(len(y)), y])),
        ("categorical_crossentropy", "softmax", 0.7 * ONE_HOT + 0.1, lambda p, y: -(y * np.log(p)).sum(axis=1)),
        ("binary_crossentropy", "sigmoid", ONE_HOT, binary_entropy),
        ("binary_crossentropy", "softmax", to_categorical(LABELS > 0), binary_entropy),
        *(
            ("mse", name, ONE_HOT, lambda p, y: ((p - y) ** 2).mean(axis=1))
            for name in ("linear", "sigmoid", "softmax")
        ),
    ],
)
def test_a_step_of_sgd_descends_the_weighted_mean_loss(loss, activation, y, formula):
    model = compiled(
        Input((4,)), Dense(y[0].size if y.ndim > 1 else 3), Activation(activation), loss=loss, optimizer=SGD(1)
    )
    function = {"linear": lambda z: z, "sigmoid": expit, "softmax": lambda z: softmax(z, axis=1)}[activation]
    kernel, weights = model.get_weights()[0].astype(float), np.linspace(0, 3, 150)

    def objective(kernel):
        return np.mean(weights * formula(function(X @ kernel), y))

    np.testing.assert_allclose(model.predict(X), function(X @ kernel), atol=1e-5)
    assert model.evaluate(X, y, sample_weight=weights, verbose=0) == pytest.approx(objective(kernel), rel=1e-5)
    assert model.train_on_batch(X, y, weights) == pytest.approx(objective(kernel), rel=1e-5)
    nudges = 1e-6 * np.eye(kernel.size).reshape(-1, *kernel.shape)
    slopes = [(objective(kernel + nudge) - objective(kernel - nudge)) / 2e-6 for nudge in nudges]
    np.testing.assert_allclose((kernel - model.get_weights()[0]).ravel(), slopes, atol=1e-5)


def test_metrics_follow_the_shuffled_samples_and_the_kind_of_loss():
    model = compiled(Dense(3, "softmax"), optimizer=SGD(0), metrics=["accuracy", "mae"])
    outputs = model.predict(X)
    history = model.fit(X, LABELS, verbose=0).history
    assert history["accuracy"] == [np.mean(outputs.argmax(axis=1) == LABELS)]
    assert history["mae"] == pytest.approx([abs(outputs - ONE_HOT).mean()])

    model = compiled(Dense(3, "sigmoid"), loss="binary_crossentropy", metrics=["acc"])
    results = model.evaluate(X, ONE_HOT, verbose=0, return_dict=True)
    assert results["acc"] == np.mean((model.predict(X) > 0.5) == ONE_HOT)


@pytest.mark.parametrize("optimizer", [Adam(0.01), SGD(0.1, momentum=0.9, nesterov=True), RMSprop(momentum=0.5)])
def test_batches_add_up_to_a_fit_across_pickles_and_copies(optimizer):
    model = compiled(optimizer=optimizer)
    for first in range(0, 150, 40):
        model.train_on_batch(X[first : first + 40], LABELS[first : first + 40])
        model = copy.deepcopy(pickle.loads(pickle.dumps(model)))
    expected = weights_after(compiled(optimizer=optimizer), X, LABELS, batch_size=40, shuffle=False)
    np.testing.assert_equal(model.get_weights(), expected)


@pytest.mark.kernel
@pytest.mark.parametrize(("optimizer", "rho", "momentum"), [("RMSprop", 0.9, 0), (RMSprop(0.001, 0.5, 0.8), 0.5, 0.8)])
def test_rmsprop_follows_its_formula(optimizer, rho, momentum):
    model = Sequential([Input((4,)), Dense(3, use_bias=False)], random_state=0)
    model.compile(optimizer, "mse")
    weights, square, step = model.get_weights()[0].astype(np.float64), 0, 0
    for _ in range(5):
        model.train_on_batch(X, ONE_HOT)
        gradient = 2 * X.T @ (X @ weights - ONE_HOT) / ONE_HOT.size
        square = rho * square + (1 - rho) * gradient**2
        step = momentum * step + 0.001 * gradient / np.sqrt(square + 1e-7)
        weights -= step
    np.testing.assert_allclose(model.get_weights()[0], weights, atol=1e-6)


def test_class_weights_are_sample_weights_that_spare_the_validation_set():
    first, second = compiled(), compiled()
    history = first.fit(X, LABELS, class_weight={0: 3, 2: 0}, validation_split=0.2, verbose=0).history
    expected = weights_after(second, X[:120], LABELS[:120], sample_weight=np.array([3, 1, 0])[LABELS[:120]])
    np.testing.assert_equal(first.get_weights(), expected)
    assert history["val_loss"] == [second.evaluate(X[120:], LABELS[120:], verbose=0)]


@pytest.mark.parametrize(
    "form", [pd.DataFrame, np.ndarray.tolist, np.asfortranarray, sparse.csc_array, lambda x: x[..., None]]
)
def test_any_form_of_x_gives_the_same_model(form):
    found = weights_after(compiled(), form(X), pd.Series(LABELS))
    for a, b in zip(found, weights_after(compiled(), X, LABELS[:, None]), strict=True):
        np.testing.assert_allclose(a, b, atol=1e-6)


def test_sparse_targets_give_the_same_model():
    found = weights_after(compiled(loss="categorical_crossentropy"), X, sparse.csr_array(ONE_HOT))
    np.testing.assert_equal(found, weights_after(compiled(), X, LABELS))


def test_weights_pass_to_a_model_that_was_never_compiled_and_are_copies():
    model, target = compiled(), Sequential([Dense(8, "relu", input_dim=4), Dense(3, "softmax")])
    weights = weights_after(model, X, LABELS)
    target.set_weights(weights)
    weights[0][:] = 0
    np.testing.assert_array_equal(target.predict(X), model.predict(X))


def test_compiling_again_and_adding_layers_keep_the_weights():
    model = compiled()
    weights = weights_after(model, X, LABELS)
    model.compile("SGD", "mse")
    model.add(Dense(2, use_bias=False))
    np.testing.assert_equal(model.get_weights()[:4], weights)
    assert (model.output_shape, model.count_params()) == ((None, 2), 73)
    model.fit(X, X[:, :2], verbose=0)
    *inner, last = model.get_weights()
    start = compiled()
    start.set_weights(inner)
    np.testing.assert_allclose(model.predict(X), start.predict(X) @ last, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "variance"), [("glorot_uniform", 2 / 720), ("he_normal", 2 / 180), ("uniform", 0.01 / 12)]
)
def test_first_weights_have_the_initializers_variance(name, variance):
    kernel, biases = Sequential([Input((3, 3, 20)), Conv2D(60, 3, kernel_initializer=name)], 0).get_weights()
    assert kernel.var() == pytest.approx(variance, rel=0.05)
    assert not biases.any()


class Script(Callback):
    """Replaces the measure by given values, and keeps each epoch's weights."""

    def __init__(self, name, values):
        self.name, self.values, self.weights = name, values, []

    def on_epoch_end(self, epoch, logs):
        logs[self.name] = self.values[epoch]
        self.weights.append(self.model.get_weights())


@pytest.mark.parametrize(
    ("options", "epochs", "kept"),
    [
        ({}, 3, 2),
        ({"patience": 2}, 6, 5),
        ({"patience": 2, "restore_best_weights": True}, 6, 3),
        ({"patience": 9, "restore_best_weights": True}, 7, 3),
        ({"patience": 2, "min_delta": 1}, 4, 3),
        ({"start_from_epoch": 2}, 5, 4),
        ({"monitor": "val_accuracy", "patience": 3, "restore_best_weights": True}, 4, 0),
    ],
)
def test_early_stopping_ends_with_the_right_epoch(options, epochs, kept):
    model, stopper = compiled(), EarlyStopping(**options)
    for _ in range(2):
        script = Script(stopper.monitor, [9, 5, 6, 4, 4, 7, 8])
        assert len(model.fit(X, LABELS, epochs=7, callbacks=[script, stopper], verbose=0).epoch) == epochs
        np.testing.assert_equal(model.get_weights(), script.weights[kept])


def test_early_stopping_warns_if_there_is_nothing_to_watch():
    with pytest.warns(UserWarning, match="validation_split") as caught:
        compiled().fit(X, LABELS, callbacks=[EarlyStopping()], verbose=0)
    assert caught[0].filename == __file__


def test_failures_leave_the_model_as_it_was():
    model, spoilt = compiled(Dense(8), Dense(1), loss="mse", optimizer=SGD(0.01, 0.5)), X.copy()
    spoilt[140, 2] = np.nan
    model.fit(X, LABELS, verbose=0)
    twin = copy.deepcopy(model)
    for call in (model.fit, model.train_on_batch, model.evaluate, model.predict):
        with pytest.raises(ValueError, match="NaN at row 140, column 2"):
            call(spoilt, LABELS)
    with pytest.raises(ValueError, match="diverged"):
        model.fit(X * 1e4, LABELS, epochs=5, verbose=0)
    np.testing.assert_equal(weights_after(model, X, LABELS), weights_after(twin, X, LABELS))


def test_a_first_call_that_fails_does_not_settle_the_shape():
    model = compiled(Dense(3, "softmax"))
    with pytest.raises(ValueError, match="samples"):
        model.fit(X.T, LABELS)
    assert len(model.fit(X, LABELS, verbose=0).epoch) == 1


def test_threads_can_share_a_model():
    model = compiled()
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(model.predict, [X] * 8))
        list(pool.map(model.train_on_batch, [X] * 8, [LABELS] * 8))
    np.testing.assert_equal(outputs, [compiled().predict(X)] * 8)
    np.testing.assert_equal(model.get_weights(), weights_after(compiled(), X, LABELS, 150, 8, shuffle=False))


def test_a_script_may_reach_every_name_through_the_modules_of_keras(capsys):
    digits = load_digits()
    x, y = np.expand_dims(digits.images / 16, -1), keras.utils.to_categorical(digits.target, 10)
    model = keras.models.Sequential(name="digits", random_state=0)
    model.add(keras.layers.Conv2D(filters=8, kernel_size=(3, 3), padding="Same", input_shape=x.shape[1:]))
    model.add(keras.layers.MaxPool2D(pool_size=(2, 2)))
    model.add(keras.layers.Flatten())
    model.add(keras.layers.Dense(units=10, activation="softmax"))
    model.build()
    model.summary()
    assert capsys.readouterr().out.startswith("Model: digits\n")
    model.compile(loss="categorical_crossentropy", optimizer=keras.optimizers.Adam(0.01), metrics=["acc"])
    model.fit(x, y, epochs=3, validation_split=0.1, callbacks=[keras.callbacks.EarlyStopping(patience=3)], verbose=0)
    assert pd.DataFrame(model.history.history).shape == (3, 4)
    assert model.evaluate(x, y, verbose=0)[1] > 0.9


IMAGE = Input((4, 4, 1))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: compiled().predict(X[0]), r"'dense' takes samples of shape \(4,\)"),
        (lambda: compiled().predict(X[:0]), "0 sample"),
        (lambda: compiled().fit(X, LABELS[1:]), "150 samples"),
        (lambda: compiled().fit(X, LABELS + 1), "'dense_1' has 3 outputs"),
        (lambda: compiled().fit(X, LABELS - 0.5), "whole numbers"),
        (lambda: compiled().fit(X, np.array(["a", "b", "c"])[LABELS]), "LabelEncoder"),
        (lambda: compiled(Dense(1), loss="mse").fit(X, ["a"] * 150), "LabelEncoder"),
        (lambda: compiled().fit(X, ONE_HOT), "use 'categorical_crossentropy'"),
        (lambda: compiled().fit(X, LABELS, class_weight={3: 1}), "keys from 0 to 2"),
        (lambda: compiled().fit(X[:1], LABELS[:1], validation_split=0.5), "leaves none"),
        (lambda: compiled().fit(X, LABELS, validation_data=(X * np.nan, LABELS)), "validation_data.*NaN"),
        (lambda: compiled(loss="categorical_crossentropy").fit(X, LABELS), "'dense_1'.*to_categorical"),
        (lambda: compiled(loss="mse").fit(X, ONE_HOT * np.nan), "y contains NaN"),
        (lambda: compiled(loss="binary_crossentropy").fit(X, ONE_HOT), "'dense_1'.*sigmoid"),
        (lambda: compiled(Dense(1, "softmax")).fit(X, LABELS * 0), "a unit for each class"),
        (lambda: compiled(Dense(1, "sigmoid"), loss="binary_crossentropy").fit(X, LABELS), "from 0 to 1"),
        (lambda: compiled(Input((4,)), Conv2D(2, 2)), "'conv2d'.*height, width, channels"),
        (lambda: compiled(IMAGE, MaxPooling2D(), MaxPooling2D(3, name="last")), "'last'.*does not fit"),
        (lambda: compiled(IMAGE, Conv2D(2, 2), Dense(3, "softmax")), "'dense'.*Flatten"),
        (lambda: compiled(IMAGE, MaxPooling2D(), Dense(1), loss="mse").predict(np.full((1, 4, 4), np.nan)), "NaN"),
        (lambda: compiled(Input((4,)), Dropout(0.1), Dense(1), loss="mse").predict(sparse.csr_array(X)), "sparse"),
        (lambda: compiled(Flatten()).predict(X), "layer with weights"),
        (lambda: compiled(Dense(1), IMAGE), "first entry"),
        (lambda: compiled(Dense(1)).summary(), "Input"),
        (lambda: compiled().set_weights([np.ones(2)] * 4), r"'dense' has weights of shape \(4, 8\)"),
        (lambda: compiled().set_weights([]), "4 arrays"),
        (lambda: compiled(loss="hinge"), "'loss'"),
        (lambda: compiled(metrics=["auc"]), "'metrics'"),
        (lambda: compiled(optimizer="adagrad"), "'optimizer'"),
        (lambda: Sequential([Dense(1)]).fit(X, LABELS), "compile"),
        (lambda: Dense(0), "'units'"),
        (lambda: Dense(1, "gelu"), "'activation'"),
        (lambda: Conv2D(1, (1, 2, 3)), "'kernel_size'"),
        (lambda: Dropout(1), "'rate'"),
        (lambda: Adam(-1), "'learning_rate'"),
        (lambda: to_categorical([3], 3), "num_classes is 3"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
