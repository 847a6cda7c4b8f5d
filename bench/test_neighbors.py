"""Classifying by neighbours, through the product and through the k-d tree."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from bench import inputs
from bench.comparison import REFERENCE, Comparison, Quality, as_test, calling, drop_ins
from brisklearn.reference import neighbors as reference


def classify(model, data):
    return model.predict(data.X_test)


MANY_COLUMNS = Comparison(
    job=f"`KNeighborsClassifier`, fit and {inputs.HELD_OUT:,} predictions",
    input="50 principal components of digits",
    make_input=inputs.image_components,
    sizes=(20_000,),
    small=1000,
    contenders=[
        *drop_ins("neighbors.KNeighborsClassifier", ["sklearn", "sklearnex"], then=classify, n_jobs=-1),
        calling(REFERENCE, lambda data: reference.classify(data.X, data.y, data.X_test, 5)),
    ],
    quality=Quality("held-out error rate", lambda data, found: np.mean(found != data.y_test), slack=0.002, limit=0.3),
)

FEW_COLUMNS = replace(
    MANY_COLUMNS, input="6 principal components of digits", make_input=partial(inputs.image_components, count=6)
)

RADIUS = 1.0


def count_within(model, data):
    return [len(rows) for rows in model.radius_neighbors(data.X_test, sort_results=True)[1]]


def with_counts(rows):
    data = inputs.image_components(rows, count=6)
    unit = np.quantile(cdist(data.X_test[:100], data.X), 0.005) / RADIUS
    data.X, data.X_test = data.X / unit, data.X_test / unit
    data.counts = (cdist(data.X_test[:100], data.X) <= RADIUS).sum(axis=1)
    return data


BY_RADIUS = replace(
    FEW_COLUMNS,
    job=f"`NearestNeighbors`, fit and {inputs.HELD_OUT:,} searches by radius",
    make_input=with_counts,
    contenders=[
        *drop_ins("neighbors.NearestNeighbors", then=count_within, radius=RADIUS, n_jobs=-1),
        calling(REFERENCE, lambda data: list(map(len, reference.within(data.X, RADIUS, "euclidean", data.X_test)))),
    ],
    quality=Quality("neighbours miscounted", lambda data, found: np.abs(found[:100] - data.counts).sum(), 0, 0),
)

test_many_columns = as_test(MANY_COLUMNS)
test_few_columns = as_test(FEW_COLUMNS)
test_by_radius = as_test(BY_RADIUS)
