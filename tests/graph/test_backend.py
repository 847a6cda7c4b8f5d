import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import networkx as nx
import pytest

from brisklearn import graph
from brisklearn._native import graph as kernels
from tests.graph.graphs import assert_same_scores


@pytest.fixture
def kernel():
    with mock.patch.object(kernels, "node_betweenness", wraps=kernels.node_betweenness) as spy:
        yield spy


@pytest.fixture
def preferred():
    with nx.config.backend_priority(algos=["brisklearn"]):
        yield


def run_python(*arguments, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", nx.utils.backends.backend_info["brisklearn"]["functions"])
def test_each_listed_function_is_served(name):
    G = nx.karate_club_graph()
    found, expected = getattr(nx, name)(G, backend="brisklearn"), getattr(graph, name)(G)
    assert found == expected if isinstance(found, dict) else list(found) == list(expected)


def test_arguments_reach_the_kernel(kernel):
    G = nx.les_miserables_graph()
    found = nx.betweenness_centrality(G, 9, False, "weight", True, 4, backend="brisklearn", n_jobs=1)
    assert kernel.call_args.args[0].threads == 1
    assert_same_scores(found, nx.betweenness_centrality(G, 9, False, "weight", True, 4))


def test_a_weight_edited_in_place_is_seen_with_no_warning_about_caches():
    G = nx.cycle_graph(3)
    assert nx.betweenness_centrality(G, weight="weight", backend="brisklearn")[1] == 0
    G[0][2]["weight"] = 5
    assert nx.betweenness_centrality(G, weight="weight", backend="brisklearn")[1] == 1


@pytest.mark.parametrize("options", [{"k": 1, "endpoints": True}, {"k": 3, "weight": "zero"}])
def test_what_it_declines_falls_to_networkx(kernel, preferred, options):
    G = nx.petersen_graph()
    G[0][1]["zero"] = 0
    expected = nx.betweenness_centrality(G, seed=0, backend="networkx", **options)
    assert nx.betweenness_centrality(G, seed=0, **options) == expected
    with pytest.raises(NotImplementedError):
        nx.betweenness_centrality(G, backend="brisklearn", **options)
    kernel.assert_not_called()
    nx.betweenness_centrality(G)
    kernel.assert_called_once()


def test_an_option_that_it_lacks_is_declined():
    with pytest.raises(NotImplementedError):
        nx.closeness_centrality(nx.path_graph(2), sp={0: {0: 0, 1: 1}, 1: {0: 1, 1: 0}}, backend="brisklearn")


def test_the_environment_selects_it_and_importing_networkx_stays_light():
    script = (
        "import sys, networkx as nx\n"
        "assert 'brisklearn._native' not in sys.modules\n"
        "G = nx.Graph([(0, 1, {'w': 0.1}), (1, 2, {'w': 0.2}), (0, 2, {'w': 0.3})])\n"
        "print(nx.betweenness_centrality(G, weight='w')[1])"
    )
    assert run_python("-c", script, NETWORKX_BACKEND_PRIORITY="brisklearn").strip() == "0.5"  # NetworkX's is 0


def test_networkx_own_tests_pass_on_our_kernels(tmp_path):
    modules = [
        "networkx.algorithms.centrality.tests.test_betweenness_centrality",
        "networkx.algorithms.centrality.tests.test_closeness_centrality",
        "networkx.algorithms.tests.test_clique",
    ]
    output = run_python(
        *("-m", "pytest", "-q", "-p", "count_kernel_calls", "-p", "no:cacheprovider", "--pyargs", *modules),
        cwd=tmp_path,
        PYTHONPATH=os.pathsep.join([str(Path(__file__).parent), *sys.path]),
        PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
        NETWORKX_TEST_BACKEND="brisklearn",
        NETWORKX_FALLBACK_TO_NX="True",
    )
    calls = {name: int(count) for name, count in re.findall(r"kernel (\w+): (\d+)", output)}
    for name, least in {"node_betweenness": 40, "arc_betweenness": 10, "closeness": 10, "CliqueStream": 15}.items():
        assert calls[name] >= least
