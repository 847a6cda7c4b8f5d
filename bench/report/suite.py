"""The comparisons that the report shows, in its order."""

from bench import (
    test_cluster,
    test_decomposition,
    test_descent,
    test_ensemble,
    test_graph,
    test_ica,
    test_layers,
    test_neighbors,
    test_nets,
    test_sgd,
    test_svm,
    test_text,
    test_tree,
    test_tsne,
)

KERNELS = {
    "Gradient descent": test_descent.LOGISTIC,
    "SMO": test_svm.SVC,
    "SLIQ split search": test_tree.SLIQ,
    "Barnes-Hut t-SNE": test_tsne.MAP,
    "Betweenness": test_graph.BETWEENNESS,
    "TF-IDF": test_text.TFIDF,
}

FAMILIES = [
    test_descent.LEAST_SQUARES,
    test_descent.LINEAR_SVC,
    test_sgd.SGD,
    test_svm.SVR,
    test_ensemble.FOREST,
    test_ensemble.EXACT_BOOSTING,
    test_ensemble.BINNED_BOOSTING,
    test_ensemble.ADABOOST,
    test_nets.MLP,
    test_layers.CONVOLUTION,
    test_layers.RBM,
    test_decomposition.PCA,
    test_decomposition.SVD,
    test_ica.ICA,
    test_neighbors.MANY_COLUMNS,
    test_neighbors.FEW_COLUMNS,
    test_neighbors.BY_RADIUS,
    test_cluster.WARD,
    test_cluster.CONNECTED,
    test_graph.WEIGHTED_BETWEENNESS,
    test_graph.CLIQUES,
]

COMPARISONS = [*KERNELS.values(), *FAMILIES]
