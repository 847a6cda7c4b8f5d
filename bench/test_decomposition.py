"""Principal components of images, and the randomised SVD of sparse data."""

from types import SimpleNamespace

import numpy as np

from bench import inputs
from bench.comparison import REFERENCE, Comparison, Quality, as_test, calling, drop_ins
from brisklearn.reference import decomposition as reference

COMPONENTS = 50


def by_reference(decompose):
    return calling(REFERENCE, lambda data: SimpleNamespace(components_=decompose(data.X, COMPONENTS)[0]))


def missed_share(X, model):
    """Return the share of the rows' squared length that lies outside the components' span."""
    basis = np.linalg.qr(model.components_.T.astype(float)).Q
    return 1 - np.square(X @ basis).sum() / (X**2).sum(dtype=float)


PCA = Comparison(
    job=f"`PCA.fit`, {COMPONENTS} components",
    input="digits of 28 × 28 pixels",
    make_input=inputs.images,
    sizes=(20_000,),
    small=1000,
    contenders=[
        *drop_ins("decomposition.PCA", ["sklearn", "sklearnex"], n_components=COMPONENTS, random_state=0),
        by_reference(reference.pca),
    ],
    quality=Quality(
        "share of variance missed",
        lambda data, model: missed_share(data.X - data.X.mean(axis=0), model),
        slack=1e-4,
        limit=0.05,
    ),
)

SVD = Comparison(
    job=f"`TruncatedSVD.fit`, {COMPONENTS} components",
    input="sparse word counts",
    make_input=inputs.topics,
    sizes=(20_000,),
    small=500,
    contenders=[
        *drop_ins("decomposition.TruncatedSVD", n_components=COMPONENTS, random_state=0),
        by_reference(reference.randomized_svd),
    ],
    quality=Quality(
        "share of squares missed", lambda data, model: missed_share(data.X, model), slack=0.002, limit=0.62
    ),
)

test_pca = as_test(PCA)
test_truncated_svd = as_test(SVD)
