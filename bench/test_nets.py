"""Training a multi-layer perceptron."""

from importlib import import_module
from itertools import pairwise

import numpy as np

from bench import inputs
from bench.comparison import REFERENCE, Comparison, Contender, as_test, calling, drop_ins, error_rate, predictor
from brisklearn.reference import nets as reference

CLASSES, HIDDEN, EPOCHS, BATCH = 10, (100, 100), 10, 200


def fit_reference(data):
    layers, _ = reference.train(data.X, np.eye(CLASSES, dtype=data.X.dtype)[data.y], HIDDEN, epochs=EPOCHS)
    return predictor(lambda X: reference.predict(layers, X).argmax(axis=1))


def prepare_torch(data):
    torch = import_module("torch")
    nn, X, y = torch.nn, torch.from_numpy(data.X), torch.from_numpy(data.y)

    def fit():
        torch.manual_seed(0)
        layers = [nn.Linear(*widths) for widths in pairwise([X.shape[1], *HIDDEN, CLASSES])]
        for layer in layers:
            nn.init.xavier_uniform_(layer.weight)  # as the others start
        network = nn.Sequential(*(nn.Sequential(layer, nn.ReLU()) for layer in layers[:-1]), layers[-1])
        adam = torch.optim.Adam(network.parameters(), fused=True)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(y)).split(BATCH):
                adam.zero_grad()
                nn.functional.cross_entropy(network(X[rows]), y[rows]).backward()
                adam.step()
        return predictor(lambda rows: network(torch.from_numpy(rows)).argmax(1).numpy())

    return fit


MLP = Comparison(
    job=f"`MLPClassifier.fit`, {HIDDEN[0]} × {HIDDEN[1]} units, {EPOCHS} epochs",
    input="digits of 28 × 28 pixels",
    make_input=inputs.images,
    sizes=(20_000,),
    small=1000,
    contenders=[
        *drop_ins("neural_network.MLPClassifier", hidden_layer_sizes=HIDDEN, max_iter=EPOCHS, random_state=0),
        calling(REFERENCE, fit_reference),
        Contender("torch", prepare_torch),
    ],
    quality=error_rate(slack=0.02, limit=0.25),
)

test_fit = as_test(MLP)
