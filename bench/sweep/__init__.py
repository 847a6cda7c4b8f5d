"""Every public class and function, through each way in, against scikit-learn, NetworkX or SciPy.

`python -m bench.sweep` prints the ranking. The inputs are generated from seeds.
"""

import re

from bench.sweep import estimators, functions, graphs, texts
from bench.sweep.timing import compare

CASES = [*estimators.cases(), *texts.cases(), *graphs.cases(), *functions.cases()]


def run(pattern=""):
    """Yield a `Result` for each call of each case whose name has a match for `pattern`."""
    for case in CASES:
        if re.search(pattern, case.name):
            yield from compare(case)
