"""Neural networks: perceptrons and a Boltzmann machine as in scikit-learn, and stacks of layers as in Keras."""

from brisklearn._base.mirror import hand_on_to_sklearn
from brisklearn.neural_network._mlp_classifier import MLPClassifier
from brisklearn.neural_network._mlp_regressor import MLPRegressor
from brisklearn.neural_network._rbm import BernoulliRBM
from brisklearn.neural_network.callbacks import Callback, EarlyStopping
from brisklearn.neural_network.layers import Activation, Conv2D, Dense, Dropout, Flatten, Input, MaxPool2D, MaxPooling2D
from brisklearn.neural_network.models import Sequential
from brisklearn.neural_network.optimizers import SGD, Adam, RMSprop
from brisklearn.neural_network.utils import to_categorical

__all__ = [
    "SGD",
    "Activation",
    "Adam",
    "BernoulliRBM",
    "Callback",
    "Conv2D",
    "Dense",
    "Dropout",
    "EarlyStopping",
    "Flatten",
    "Input",
    "MLPClassifier",
    "MLPRegressor",
    "MaxPool2D",
    "MaxPooling2D",
    "RMSprop",
    "Sequential",
    "to_categorical",
]

__getattr__ = hand_on_to_sklearn(__name__)
