"""A case for each estimator on each shape and form of table."""

import inspect
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils import get_tags

from bench.support import find
from bench.sweep.subjects import SUBJECTS
from bench.sweep.tables import FORMS, bags, dense, overlapping
from bench.sweep.timing import Case, Entry

SMALL = (150, 7, 3)
QUERIES = ["predict", "predict_proba", "decision_function", "score_samples", "transform", "kneighbors"]
RARER_QUERIES = [
    "predict_log_proba",
    "staged_predict",
    "apply",
    "decision_path",
    "kneighbors_graph",
    "radius_neighbors",
    "radius_neighbors_graph",
]
SPARSE_FORMS = ["CSR", "CSC"]
DENSE_FORMS = ["float64", "float32", "Fortran", "pandas"]


def cases():
    for subject in SUBJECTS:
        for make, shape, form, options in inputs(subject):
            name = subject.path.rpartition(".")[2]
            words = [f"{shape[0]} x {shape[1]}", form, *(f"{key}={value}" for key, value in options.items())]
            if is_classifier(find("brisklearn", subject.path)()):
                words.insert(1, f"{shape[2]} {'overlapping ' * (make is overlapping)}classes")
            parameters = subject.always | ({} if shape == SMALL else subject.effort) | options
            side = partial(entry, data=partial(make, *shape), form=form, parameters=parameters)
            yield Case(
                name,
                ", ".join(words),
                partial(side, find("brisklearn", subject.path)),
                partial(side, find("sklearn", subject.peer or subject.path)),
                {"fit": 2} if subject.iterative and shape == SMALL else {},
            )


def inputs(subject):
    """Yield a maker of tables, a shape as (rows, columns, classes), a form and options."""
    peer = find("sklearn", subject.peer or subject.path)()
    tags, rows, growth = get_tags(peer), subject.rows, subject.growth
    takes_sparse = tags.input_tags.sparse
    binary = (
        not get_tags(find("brisklearn", subject.path)()).classifier_tags.multi_class if is_classifier(peer) else False
    )
    classes = 2 if binary else 3
    small, middle, wide = (*SMALL[:2], classes), (rows, 24, classes), (110, min(3 * rows, subject.widest), 2)

    forms = DENSE_FORMS + SPARSE_FORMS * takes_sparse + ["weights"] * accepts(peer.fit, "sample_weight")
    forms += ["named classes"] * is_classifier(peer) + ["rarer calls"]
    forms += ["three targets"] * (is_regressor(peer) and tags.target_tags.multi_output)
    for shape in (small, middle):
        yield from ((dense, shape, form, {}) for form in forms)
        yield from ((dense, shape, "float64", options) for options in subject.options)
    yield dense, small, "Polars", {}
    if "TSNE" not in subject.path:  # scikit-learn's takes no lists
        yield dense, small, "list", {}
    yield from ((dense, middle, form, {}) for form in ("integers", "Polars"))
    yield dense, (growth * rows, 5, 2), "float64", {}
    yield from ((dense, wide, form, {}) for form in ("float64", "Fortran"))
    yield from ((dense, wide, "float64", options) for options in subject.options if "max_features" in options)
    yield dense, (growth * rows, 90, 2), "float64", {}
    yield dense, (growth * rows, 90, 2), "float32", {}
    if is_classifier(peer):
        yield from ((overlapping, shape, "float64", {}) for shape in (small, middle, (2 * rows, 90, 2)))
    if is_classifier(peer) and not binary:
        yield dense, (rows, 24, 40), "float64", {}
    if takes_sparse:
        yield from ((bags, (min(rows, 3000), 4 * subject.widest, 2), form, {}) for form in ("CSR", "unsorted CSR"))
        if not binary and is_classifier(peer):
            yield bags, (min(rows, 3000), 4 * subject.widest, 8), "CSR", {}


def accepts(function, parameter):
    return parameter in inspect.signature(function).parameters


def entry(kind, data, form, parameters):
    train, test = data()
    seed = {"random_state": 0} if accepts(kind, "random_state") else {}
    model = kind(**seed | {name: value for name, value in parameters.items() if accepts(kind, name)})
    weights = {"sample_weight": 0.5 + np.arange(len(train.labels)) % 7 / 6} if form == "weights" else {}
    convert = FORMS.get(form, FORMS["float64"])
    if "RBM" in kind.__name__:
        convert = partial(as_flags, convert)
    rows = len(train.labels)
    X, held_out, batch, row = (convert(part) for part in (train.X, test.X, test.X[:rows], test.X[:1]))
    y, answers = (target(table, model, form) for table in (train, test))

    calls = {"fit": lambda: model.fit(X, y, **weights)}
    queries = [] if "TSNE" in kind.__name__ else [query for query in QUERIES if hasattr(model, query)]
    if "PCA" in kind.__name__ and sparse.issparse(X):
        queries.remove("score_samples")  # scikit-learn's takes no sparse rows
    calls |= {query: partial(ask, model, query, batch) for query in queries}
    calls |= {f"{query}, one row": partial(ask, model, query, row) for query in queries[:1]}
    if form == "rarer calls":
        calls = {"fit": calls["fit"]} | rarer_calls(model, X, y)

    def score(random_state):
        if seed and random_state != model.random_state:
            start = {"init": "random"} if "TSNE" in kind.__name__ else {}  # its default start takes no seed
            model.set_params(random_state=random_state, **start).fit(X, y, **weights)
        return quality(model, held_out, answers)

    return Entry(calls, score)


def target(table, model, form):
    if form == "named classes":
        return pd.Series(table.labels).map("class {}".format)
    if form == "three targets":
        return np.column_stack([table.targets, table.labels, table.targets**2 / 4])
    return table.labels if is_classifier(model) else table.targets


def rarer_calls(model, X, y):
    calls = {query: partial(ask, model, query, X) for query in RARER_QUERIES if hasattr(model, query)}
    if hasattr(type(model), "feature_importances_"):
        calls["fit, feature_importances_"] = lambda: model.fit(X, y).feature_importances_
    if hasattr(model, "fit_transform"):
        calls["fit_transform"] = partial(model.fit_transform, X)
    if hasattr(model, "inverse_transform"):
        calls["inverse_transform"] = partial(model.inverse_transform, clone(model).fit_transform(X))
    if hasattr(model, "partial_fit"):
        classes = {"classes": np.unique(y)} if is_classifier(model) else {}
        calls["partial_fit"] = partial(clone(model).partial_fit, X, y, **classes)
        calls["partial_fit, ten rows"] = partial(clone(model).partial_fit, X[:10], y[:10], **classes)
    return calls


def as_flags(convert, X):
    return convert((X > 0.1).astype(float))


def ask(model, query, X):
    answer = getattr(model, query)(X)
    return list(answer) if isinstance(answer, Iterator) else answer


def quality(model, X, y):
    if is_classifier(model) or is_regressor(model):
        return model.score(X, y)
    if hasattr(model, "kl_divergence_"):
        return -model.kl_divergence_
    if hasattr(model, "explained_variance_ratio_"):
        return model.explained_variance_ratio_.sum()
    if hasattr(model, "kneighbors"):
        return -model.kneighbors(X[:50])[0].mean()
    if hasattr(model, "labels_"):
        return -np.bincount(model.labels_).max() / len(model.labels_)
    if hasattr(model, "mixing_"):
        return -np.abs(np.cov(model.transform(X).T) - np.eye(len(model.components_))).mean()
    if hasattr(model, "offset_"):
        return -abs(np.mean(model.predict(X) < 0) - model.nu)
    return model.score_samples(X).mean() / model.n_features_in_
