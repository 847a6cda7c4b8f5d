"""Runs scikit-learn's own tests with our classes patched in.

python -m tests.upstream [FAMILY ...] [pytest's options]
"""

import os
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from tests.upstream.families import FAMILIES, SKLEARN
from tests.upstream.plugin import Upstream

CACHE = Path(__file__).parents[2] / ".pytest_cache" / "upstream"


def main(arguments):
    families = list(takewhile(lambda word: not word.startswith("-"), arguments))
    if unknown := set(families) - set(FAMILIES):
        return f"There is no family {', '.join(sorted(unknown))}. Choose from {', '.join(FAMILIES)}."
    paths = [str(SKLEARN / module) for family in families or FAMILIES for module in FAMILIES[family]]
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", SKLEARN_SKIP_NETWORK_TESTS="1")
    settings = ["-c", os.devnull, f"--rootdir={SKLEARN}", f"--confcutdir={SKLEARN}", "-o", f"cache_dir={CACHE}"]
    output = ["-q", "-rN", "--tb=no", "--disable-warnings", "--continue-on-collection-errors"]
    return pytest.main([*paths, *settings, *output, *arguments[len(families) :]], plugins=[Upstream()])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
