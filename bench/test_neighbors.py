"""Classifying by neighbours, through the product and through the k-d tree."""

from dataclasses import replace
from functools import partial

import numpy as np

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

test_many_columns = as_test(MANY_COLUMNS)
test_few_columns = as_test(FEW_COLUMNS)
