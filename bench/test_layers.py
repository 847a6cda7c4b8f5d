"""Training a convolutional network and a Boltzmann machine."""

from importlib import import_module
from types import SimpleNamespace

import numpy as np
from scipy.special import expit

from bench import inputs
from bench.comparison import (
    OURS,
    REFERENCE,
    Comparison,
    Contender,
    Quality,
    as_test,
    calling,
    drop_ins,
    error_rate,
    predictor,
)
from brisklearn.neural_network import SGD, Conv2D, Dense, Flatten, Input, MaxPooling2D, Sequential
from brisklearn.reference import layers as reference
from brisklearn.reference import rbm as reference_rbm

BATCH, EPOCHS = 32, 2
NETWORK_RATE, MACHINE_RATE = 0.05, 0.02


def square_images(rows):
    data = inputs.images(rows)
    data.X, data.X_test = data.X.reshape(-1, 28, 28, 1), data.X_test.reshape(-1, 28, 28, 1)
    return data


def untrained_network():
    """Return the network whose weights every library starts from."""
    images = [Conv2D(16, 3, activation="relu"), MaxPooling2D(), Conv2D(32, 3, activation="relu"), MaxPooling2D()]
    return Sequential([Input((28, 28, 1)), *images, Flatten(), Dense(10, "softmax")], random_state=0)


def train_ours(data):
    model = untrained_network()
    model.compile(SGD(NETWORK_RATE), "sparse_categorical_crossentropy")
    model.fit(data.X, data.y, BATCH, EPOCHS, verbose=0, shuffle=False)
    return predictor(lambda images: model.predict(images).argmax(axis=1))


def train_reference(data):
    arrays, network = untrained_network().get_weights(), []
    for first in (0, 2):
        network += (reference.convolve, arrays[first : first + 2]), (reference.activate, []), (reference.max_pool, [])
    network.append((reference.dense, arrays[4:]))
    for _ in range(EPOCHS):
        reference.train_epoch(network, data.X, np.eye(10, dtype=np.float32)[data.y], "softmax", BATCH, NETWORK_RATE)
    return predictor(lambda images: reference.forward(network, images)[0].argmax(axis=1))


def prepare_torch(data):
    torch = import_module("torch")
    functional, start = torch.nn.functional, [torch.tensor(array) for array in untrained_network().get_weights()]
    for first in (0, 2):
        start[first] = start[first].permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)

    def forward(arrays, images):
        x = torch.from_numpy(images).permute(0, 3, 1, 2)
        for first in (0, 2):
            x = functional.max_pool2d(functional.conv2d(x, *arrays[first : first + 2]).relu(), 2)
        return torch.addmm(arrays[5], x.permute(0, 2, 3, 1).flatten(1), arrays[4])

    def train():
        arrays = [array.clone().requires_grad_() for array in start]
        optimizer = torch.optim.SGD(arrays, NETWORK_RATE, fused=True)
        for first in list(range(0, len(data.y), BATCH)) * EPOCHS:
            optimizer.zero_grad()
            rows = slice(first, first + BATCH)
            functional.cross_entropy(forward(arrays, data.X[rows]), torch.from_numpy(data.y[rows])).backward()
            optimizer.step()
        return predictor(torch.no_grad()(lambda images: forward(arrays, images).argmax(1).numpy()))

    return train


def machine_by_reference(data):
    machine = reference_rbm.train(data.X, 256, EPOCHS, BATCH, MACHINE_RATE)
    return SimpleNamespace(
        components_=machine.weights.T,
        intercept_visible_=machine.visible_biases,
        intercept_hidden_=machine.hidden_biases,
    )


def reconstruction_error(data, machine):
    X, weights = data.X_test, machine.components_
    rebuilt = expit(expit(X @ weights.T + machine.intercept_hidden_) @ weights + machine.intercept_visible_)
    return np.mean((rebuilt - X) ** 2) / X.var(axis=0).mean()


CONVOLUTION = Comparison(
    job=f"`Sequential.fit`, two convolutions, {EPOCHS} epochs",
    input="digits of 28 × 28 pixels",
    make_input=square_images,
    sizes=(3200,),
    small=640,
    contenders=[calling(OURS, train_ours), calling(REFERENCE, train_reference), Contender("torch", prepare_torch)],
    quality=error_rate(slack=0.02, limit=0.7),
)

RBM = Comparison(
    job=f"`BernoulliRBM.fit`, {EPOCHS} epochs",
    input="digits of 28 × 28 pixels",
    make_input=inputs.images,
    sizes=(9600,),
    small=1600,
    contenders=[
        *drop_ins(
            "neural_network.BernoulliRBM", learning_rate=MACHINE_RATE, batch_size=BATCH, n_iter=EPOCHS, random_state=0
        ),
        calling(REFERENCE, machine_by_reference),
    ],
    quality=Quality("held-out reconstruction error", reconstruction_error, slack=0.05, limit=1.2),
)

test_convolutional_fit = as_test(CONVOLUTION)
test_boltzmann_fit = as_test(RBM)
