"""The vectorisers, on generated prose in three scripts."""

from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from bench.support import find
from bench.sweep.subjects import each
from bench.sweep.timing import Case, Entry

ALPHABETS = {"Latin": "etaoinshrdlucmfwyp", "accented": "eéaàoöinsçrlumñt", "Greek": "αεοιντσρπκμλυηδγ"}
OPTIONS = [
    *each(ngram_range=[(1, 2)], stop_words=["english"], strip_accents=["unicode"], binary=[True]),
    *each(token_pattern=[r"[a-z]+"], tokenizer=[str.split], lowercase=[False]),
    *({"analyzer": analyzer, "ngram_range": (2, 3)} for analyzer in ("char", "char_wb")),
]
PRUNING = each(min_df=[3], max_features=[200])
VECTORISERS = {
    "CountVectorizer": OPTIONS + PRUNING,
    "TfidfVectorizer": OPTIONS + PRUNING + each(sublinear_tf=[True], dtype=[np.float32]),
    "HashingVectorizer": OPTIONS,
}
FORMS = {"list": list, "Series": pd.Series, "bytes": lambda texts: [text.encode() for text in texts]}
SMALL, MIDDLE = (150, 12), (800, 50)


@cache
def prose(texts, words, script):
    rng = np.random.default_rng([texts, words])
    letters = np.array(list(ALPHABETS[script]))
    stems = ["".join(rng.choice(letters, size)) for size in rng.integers(2, 11, 5000)]
    lexicon = np.array([stem + ending for stem in stems for ending in ("", letters[0], ",", letters[1] + ".")])
    chosen = lexicon[(len(lexicon) ** rng.random((texts, words))).astype(int) - 1]
    return [" ".join(row).capitalize() for row in chosen]


def vectoriser(library, name, shape, script, form, options):
    model = find(library, f"feature_extraction.text.{name}")(**options)
    return transformer(model, FORMS[form](prose(*shape, script)), "one text")


def reweigher(library, shape, convert):
    counts = convert(CountVectorizer().fit_transform(prose(*shape, "Latin")))
    return transformer(find(library, "feature_extraction.text.TfidfTransformer")(), counts, "one row")


def transformer(model, X, one):
    first = X[:1]
    calls = {
        "fit_transform": lambda: model.fit_transform(X),
        "transform": lambda: model.transform(X),
        f"transform, {one}": lambda: model.transform(first),
    }
    return Entry(calls, lambda _: float(np.log(abs(model.transform(X)).sum())))


def pair(subject, words, side, *arguments):
    return Case(
        subject, ", ".join(words), *(partial(side, library, *arguments) for library in ("brisklearn", "sklearn"))
    )


def cases():
    for name, variations in VECTORISERS.items():
        inputs = [(shape, "Latin", "list", {}) for shape in ((3, 8), (20_000, 5), (4, 20_000), (5000, 100))]
        for shape in (SMALL, MIDDLE):
            inputs += [(shape, script, "list", {}) for script in ALPHABETS]
            inputs += [(shape, "Latin", form, {}) for form in ("Series", "bytes")]
            inputs += [(shape, "accented", "list", options) for options in variations]
        for shape, script, form, options in inputs:
            settings = [f"{key}={getattr(value, '__name__', value)}" for key, value in options.items()]
            words = ["{} texts x {} words".format(*shape), script, form, *settings]
            yield pair(name, words, vectoriser, name, shape, script, form, options)
    forms = {"CSR": lambda X: X, "float32": lambda X: X.astype(np.float32), "CSC": lambda X: X.tocsc()}
    for shape in (SMALL, MIDDLE, (5000, 100)):
        for form, convert in (forms | ({"dense": lambda X: X.toarray()} if shape == SMALL else {})).items():
            yield pair("TfidfTransformer", ["{} texts x {} words".format(*shape), form], reweigher, shape, convert)
