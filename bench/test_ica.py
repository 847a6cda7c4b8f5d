"""Independent component analysis."""

from types import SimpleNamespace

import numpy as np

from bench.comparison import REFERENCE, Comparison, Quality, as_test, calling, drop_ins
from brisklearn.reference import ica as reference

MIXING, START = np.random.default_rng(0).normal(size=(2, 16, 16))


def mixtures(rows):
    return SimpleNamespace(X=np.random.default_rng(1).laplace(size=(rows, len(MIXING))) @ MIXING, y=None)


def crosstalk(_, model):
    """Return how far the least pure component is from holding one source alone."""
    gains = np.abs(model.components_ @ MIXING.T)
    return 1 - (gains.max(axis=1) / np.linalg.norm(gains, axis=1)).min()


ICA = Comparison(
    job="`FastICA.fit`",
    input="16 mixed sources",
    make_input=mixtures,
    sizes=(200_000,),
    small=10_000,
    contenders=[
        *drop_ins("decomposition.FastICA", w_init=START),
        calling(REFERENCE, lambda data: SimpleNamespace(components_=reference.unmixing_matrix(data.X, START))),
    ],
    quality=Quality("worst crosstalk", crosstalk, slack=0.001, limit=0.01),
)

test_fit = as_test(ICA)
