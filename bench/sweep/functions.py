"""The remaining public names. Where no library has one, its peer is the nearest call that a user would build it on."""

from functools import partial

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn import metrics as their_metrics
from sklearn import model_selection as their_selection
from sklearn import utils

from bench.support import find
from bench.sweep.tables import FORMS, dense
from bench.sweep.timing import Case, Entry
from brisklearn import cluster, feature_selection, metrics, model_selection, probabilistic
from brisklearn import neural_network as nn


def contest(subject, input, ours, theirs=None, arguments=tuple):
    """Make a case of two functions, which take what `arguments` returns."""

    def side(function):
        return Entry({"call": partial(function, *arguments())})

    return Case(subject, input, partial(side, ours), theirs and partial(side, theirs))


def new_axes():
    return FigureCanvasAgg(Figure()).figure.subplots()


def table(rows, columns=7, classes=3):
    return dense(rows, columns, classes)[0]


def linkages():
    forms = {name: FORMS[name] for name in ("float64", "float32", "Fortran", "pandas")} | {"condensed": pdist}
    for rows, columns in ((150, 7), (1500, 24), (3000, 4), (110, 5000)):
        for method in ("single", "complete", "average", "weighted", "centroid", "median", "ward"):
            for form in forms if method == "ward" else ("float64", "condensed"):
                yield contest(
                    "linkage",
                    f"{rows} x {columns}, {form}, method={method}",
                    partial(cluster.linkage, method=method),
                    partial(hierarchy.linkage, method=method),
                    lambda shape=(rows, columns), form=form: [forms[form](table(*shape).X)],
                )


def tree_exports():
    def export(library, name, rows):
        model = find(library, "tree.DecisionTreeClassifier")(random_state=0).fit(*table(rows)[:2])
        function = partial(find(library, f"tree.{name}"), model)
        if name == "plot_tree":
            return Entry({"call": lambda: function(max_depth=3, ax=new_axes())})
        return Entry({"call": function})

    for name in ("export_text", "export_graphviz", "plot_tree"):
        for rows in (150, 20_000):
            sides = (partial(export, library, name, rows) for library in ("brisklearn", "sklearn"))
            yield Case(name, f"{rows} x 7", *sides)


def judges(rows):
    def scores():
        return table(rows, classes=2).labels, table(rows, classes=2).targets

    def guesses():
        truth, score = scores()
        return truth, (score > 0).astype(int)

    def mcnemar(truth, guess):
        a, b = truth == guess, truth == guess[::-1]
        return stats.binomtest(int(np.sum(a & ~b)), int(np.sum(a != b)))

    cost, on = np.array([[0, 1], [5, 0]]), partial(contest, input=f"{rows} rows")
    yield on("cost_curve", ours=metrics.cost_curve, theirs=their_metrics.roc_curve, arguments=scores)
    yield on(
        "break_even_point", ours=metrics.break_even_point, theirs=their_metrics.precision_recall_curve, arguments=scores
    )
    yield on(
        "cost_sensitive_error",
        ours=partial(metrics.cost_sensitive_error, cost=cost),
        theirs=lambda *pair: np.sum(cost * their_metrics.confusion_matrix(*pair)),
        arguments=guesses,
    )
    yield on(
        "CostCurveDisplay",
        ours=lambda *pair: metrics.CostCurveDisplay.from_predictions(*pair, ax=new_axes()),
        theirs=lambda *pair: their_metrics.RocCurveDisplay.from_predictions(*pair, ax=new_axes()),
        arguments=scores,
    )
    yield on(
        "error_rate_test",
        ours=partial(model_selection.error_rate_test, error_rate=0.4),
        theirs=lambda *pair: stats.binomtest(int(their_metrics.zero_one_loss(*pair, normalize=False)), rows, 0.4),
        arguments=guesses,
    )
    yield on(
        "mcnemar_test",
        ours=lambda truth, guess: model_selection.mcnemar_test(truth, guess, guess[::-1]),
        theirs=lambda truth, guess: (their_metrics.confusion_matrix(truth, guess), mcnemar(truth, guess)),
        arguments=guesses,
    )
    yield on(
        "Bootstrap",
        ours=lambda X: list(model_selection.Bootstrap(10).split(X)),
        theirs=lambda X: [np.setdiff1d(np.arange(rows), utils.resample(np.arange(rows))) for _ in range(10)],
        arguments=lambda: table(rows)[:1],
    )


def comparisons(rows):
    def learners(library):
        return find(library, "linear_model.LogisticRegression")(), find(library, "tree.DecisionTreeClassifier")()

    def cross_validated(cv, X, y):
        return stats.ttest_rel(*(their_selection.cross_val_score(model, X, y, cv=cv) for model in learners("sklearn")))

    on = partial(contest, input=f"{rows} x 7", arguments=lambda: table(rows)[:2])
    halves = their_selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=5, random_state=0)
    for name, cv in (("paired_ttest_kfold", 10), ("paired_ttest_5x2cv", halves)):
        test = partial(getattr(model_selection, name), *learners("brisklearn"))
        yield on(name, ours=test, theirs=partial(cross_validated, cv))
    yield on(
        "bias_variance_decomposition",
        ours=lambda X, y: model_selection.bias_variance_decomposition(
            learners("brisklearn")[1], X, y, X, y, n_rounds=20
        ),
        theirs=lambda X, y: [learners("sklearn")[1].fit(*utils.resample(X, y)).predict(X) for _ in range(20)],
    )


def networks(rows):
    def layered(X, y):
        model = nn.Sequential([nn.Dense(100), nn.Activation("relu"), nn.Dense(3, "softmax")], random_state=0)
        model.compile(nn.Adam(), "sparse_categorical_crossentropy")
        model.fit(X, y, batch_size=100, epochs=20, verbose=0)
        return model.predict(X, verbose=0)

    def perceptron(X, y):
        model = find("sklearn", "neural_network.MLPClassifier")(batch_size=100, max_iter=20, n_iter_no_change=20)
        return model.fit(X, y).predict_proba(X)

    def convolutional(X, y):
        layers = [nn.Input((6, 4, 1)), nn.Conv2D(8, 3), nn.MaxPooling2D(), nn.Flatten(), nn.Dropout(0.1)]
        model = nn.Sequential([*layers, nn.Dense(3, "softmax")], random_state=0)
        model.compile(nn.SGD(), "categorical_crossentropy")
        stop = nn.EarlyStopping("loss")
        return model.fit(X.reshape(-1, 6, 4, 1), nn.to_categorical(y), epochs=5, callbacks=[stop], verbose=0)

    on = partial(contest, "Sequential", arguments=lambda: table(rows, 24)[:2])
    yield on(f"{rows} x 24, dense layers", layered, perceptron)
    yield on(f"{rows} x 24, convolution", convolutional)


def peerless(rows):
    def states():
        return [np.clip(table(rows).X[:, :3], 0, 2).astype(int)]

    def network(states):
        model = probabilistic.BayesianNetwork([(0, 1), (1, 2)]).fit(dict(enumerate(states.T)))
        return model.query(0, {2: 1})

    on = partial(contest, input=f"{rows} rows")
    yield on("MarkovChain", ours=lambda X: probabilistic.MarkovChain().fit(X).score(X), arguments=states)
    yield on("BayesianNetwork", ours=network, arguments=states)
    yield on(
        "AutoRegression",
        ours=lambda series: probabilistic.AutoRegression(5).fit(series).forecast(10, level=0.9),
        arguments=lambda: [table(rows).targets],
    )
    yield on(
        "CorrelationFilter", ours=feature_selection.CorrelationFilter().fit_transform, arguments=lambda: table(rows)[:1]
    )
    yield on(
        "averaged_precision_recall_f1",
        ours=metrics.averaged_precision_recall_f1,
        arguments=lambda: [1 + np.arange(4 * rows).reshape(rows, 2, 2) % 17],
    )


def cases():
    yield from linkages()
    yield from tree_exports()
    for rows in (150, 100_000):
        yield from judges(rows)
        yield from peerless(rows)
    for rows in (150, 2000):
        yield from comparisons(rows)
        yield from networks(rows)
