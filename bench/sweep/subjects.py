"""The estimators that take tables: how large an input each gets, and the options that take another path."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Subject:
    path: str
    rows: int  # of the middle shape, at which the peer's fit takes some tens of milliseconds
    options: list[dict] = field(default_factory=list)
    effort: dict = field(default_factory=dict)  # shortens every fit of more than 150 rows
    always: dict = field(default_factory=dict)
    peer: str | None = None  # where scikit-learn has no class of this name
    iterative: bool = True
    growth: int = 10  # the large shapes have this many times the rows
    widest: int = 5000  # columns of a dense table; a sparse one has four times as many


def each(**values):
    """Vary one parameter at a time."""
    return [{name: value} for name, choices in values.items() for value in choices]


KERNELS = each(kernel=["linear", "poly", "sigmoid"])
TREE = each(max_depth=[3], max_features=["sqrt"], max_leaf_nodes=[30], min_samples_leaf=[10], ccp_alpha=[0.001])
TREE += [{"splitter": "random"}, {"splitter": "random", "max_features": 1}]
SGD = each(penalty=["l1", "elasticnet"], average=[True], early_stopping=[True], learning_rate=["adaptive"])
MLP = each(solver=["sgd", "lbfgs"], activation=["tanh"], hidden_layer_sizes=[(8,), (512, 256)], early_stopping=[True])
NEIGHBORS = each(n_neighbors=[1, 60], metric=["manhattan", "cosine", "chebyshev"], p=[3])
FOREST = each(max_depth=[4], oob_score=[True], max_samples=[0.3], min_samples_leaf=[8], bootstrap=[False])
BOOSTING = each(max_depth=[1, 7], subsample=[0.5], max_features=["sqrt"], n_iter_no_change=[3])
FEW_TREES = {"n_estimators": 10}

SUBJECTS = [
    Subject("linear_model.LinearRegression", 15_000, each(positive=[True], fit_intercept=[False]), iterative=False),
    Subject("linear_model.Ridge", 15_000, each(solver=["svd", "lsqr", "sparse_cg"], positive=[True]), iterative=False),
    Subject(
        "linear_model.LogisticRegression",
        4000,
        [
            *each(C=[0.01, 100], solver=["newton-cg", "newton-cholesky"], class_weight=["balanced"]),
            *({"solver": "saga", "l1_ratio": ratio} for ratio in (0.5, 1)),
        ],
    ),
    Subject("linear_model.SGDClassifier", 3000, SGD + each(loss=["log_loss", "modified_huber"])),
    Subject("linear_model.SGDRegressor", 5000, SGD + each(loss=["huber", "epsilon_insensitive"])),
    Subject(
        "svm.LinearSVC",
        3000,
        each(loss=["hinge"], penalty=["l1"], C=[0.01, 30], dual=[True], multi_class=["crammer_singer"]),
        growth=6,
    ),
    Subject("svm.SVC", 1500, KERNELS + each(C=[100], gamma=[1.0], probability=[True]), growth=3),
    Subject("svm.SVR", 1000, KERNELS + each(C=[30], epsilon=[0.01]), growth=3),
    Subject("svm.OneClassSVM", 1200, KERNELS + each(nu=[0.05]), growth=3),
    Subject(
        "tree.DecisionTreeClassifier", 2500, TREE + each(criterion=["entropy"], class_weight=["balanced"]), growth=5
    ),
    Subject("tree.DecisionTreeRegressor", 2500, TREE + each(criterion=["absolute_error"]), growth=5),
    Subject("tree.SLIQClassifier", 2500, each(max_depth=[3]), peer="tree.DecisionTreeClassifier", growth=5),
    # Its default pruning grows six trees, which no one fit of scikit-learn's matches.
    Subject(
        "tree.BestFirstTreeClassifier",
        2500,
        always={"pruning": None, "max_leaf_nodes": 50, "min_samples_leaf": 2},
        peer="tree.DecisionTreeClassifier",
        growth=5,
    ),
    Subject("ensemble.RandomForestClassifier", 2000, FOREST + each(criterion=["entropy"]), FEW_TREES, growth=5),
    Subject("ensemble.RandomForestRegressor", 800, FOREST + each(max_features=["sqrt"]), FEW_TREES, growth=4),
    Subject("ensemble.GradientBoostingClassifier", 600, BOOSTING, {"n_estimators": 5}, growth=4),
    Subject(
        "ensemble.GradientBoostingRegressor",
        1000,
        BOOSTING + each(loss=["huber", "absolute_error", "quantile"]),
        FEW_TREES,
        growth=4,
    ),
    Subject("ensemble.AdaBoostClassifier", 2000, each(learning_rate=[0.3]), FEW_TREES, growth=4),
    Subject("ensemble.AnyBoostClassifier", 2000, [], FEW_TREES, peer="ensemble.AdaBoostClassifier", growth=4),
    Subject("neural_network.MLPClassifier", 2000, MLP, {"max_iter": 8}),
    Subject("neural_network.MLPRegressor", 2000, MLP, {"max_iter": 8}),
    Subject(
        "neural_network.BernoulliRBM",
        1000,
        each(batch_size=[100], n_components=[16]),
        {"n_iter": 2},
        growth=5,
        widest=700,
    ),
    Subject(
        "decomposition.PCA",
        10_000,
        each(n_components=[None, 0.9], whiten=[True], svd_solver=["full", "randomized", "arpack"]),
        always={"n_components": 3},
        iterative=False,
        widest=1500,
    ),
    Subject("decomposition.TruncatedSVD", 10_000, each(algorithm=["arpack"], n_components=[6]), iterative=False),
    Subject(
        "decomposition.FastICA",
        3000,
        each(algorithm=["deflation"], fun=["exp", "cube"], n_components=[None]),
        always={"n_components": 3},
    ),
    Subject("neighbors.NearestNeighbors", 1500, NEIGHBORS, iterative=False, growth=5),
    Subject("neighbors.KNeighborsClassifier", 1500, NEIGHBORS + each(weights=["distance"]), iterative=False, growth=5),
    Subject("neighbors.KNeighborsRegressor", 1500, each(weights=["distance"]), iterative=False, growth=5),
    Subject(
        "cluster.AgglomerativeClustering",
        1500,
        [
            *each(linkage=["single", "complete", "average"], n_clusters=[40]),
            *({"linkage": "average", "metric": metric} for metric in ("cosine", "manhattan")),
        ],
        iterative=False,
        growth=3,
    ),
    Subject(
        "manifold.TSNE",
        250,
        each(n_components=[3], method=["exact"], metric=["cosine"], perplexity=[5]),
        {"max_iter": 400},
        growth=4,
    ),
]
