"""The pytest plugin that patches scikit-learn, picks the tests and reports what is unexpected."""

import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from brisklearn import patch_sklearn
from brisklearn._patch.modules import counterparts, show_ours
from tests.upstream.families import expected_failures
from tests.upstream.selection import involves

LONGEST_CAUSE = 300


class Upstream:
    def __init__(self):
        self.counterparts = counterparts()
        self.cases = Counter()
        self.causes = defaultdict(dict)
        self.unmatched = []

    def pytest_sessionstart(self):
        patch_sklearn()

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self):
        """Patch the private modules that define the classes too, but only for the tests' imports: pickles name them."""
        with ExitStack() as undo:
            for home in {pair.theirs.__module__ for pair in self.counterparts.values()}:
                show_ours(sys.modules[home], undo)
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, config, items):
        ours = {item: involves(item, self.counterparts) for item in items}
        config.hook.pytest_deselected(items=[item for item in items if not ours[item]])
        items[:] = filter(ours.get, items)
        self.cases.update(_test_of(item.nodeid) for item in items)
        modules = defaultdict(list)
        for item in items:
            modules[item.nodeid.partition("::")[0]].append(item)
        for module, tests in modules.items():
            for expected in expected_failures().get(module, []):
                matches = [item for item in tests if expected.pattern.fullmatch(item.name)]
                for item in matches:
                    item.add_marker(pytest.mark.xfail(reason=expected.reason, strict=True))
                if not matches and not config.getoption("lf"):
                    self.unmatched.append(expected.entry)

    def pytest_runtest_setup(self):
        """Seed the tests that give no `random_state`, so that none passes or fails by chance."""
        np.random.seed(0)  # noqa: NPY002 - the generator that they draw from

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        report = yield
        if report.failed:
            cause = _one_line(call.excinfo) if call.excinfo else "NOW PASSES, but is listed as an expected failure"
            self.causes[_test_of(item.nodeid)][item.name] = cause
        return report

    def pytest_collectreport(self, report):
        if report.failed:
            self.causes[_test_of(report.nodeid)][""] = " ".join(report.longreprtext.split())[-LONGEST_CAUSE:]

    def pytest_terminal_summary(self, terminalreporter):
        lines = [f"{entry}: is listed as an expected failure, but matches no test" for entry in self.unmatched]
        for test, causes in self.causes.items():
            names_by_cause = defaultdict(list)
            for name, cause in causes.items():
                names_by_cause[cause].append(name)
            lines.append(f"{test} ({len(causes)} of {self.cases[test]})")
            for cause, names in names_by_cause.items():
                cases = "" if len(names) == self.cases[test] else " ".join(name[name.find("[") :] for name in names)
                lines.append(f"    {cause}  {cases}".rstrip())
        if lines:
            terminalreporter.section("unexpected")
            terminalreporter.line("\n".join(lines))


def _test_of(nodeid):
    return Path(nodeid.partition("[")[0]).name


def _one_line(excinfo):
    lines = [entry.lineno + 1 for entry in excinfo.traceback if Path(entry.path).name.startswith("test_")]
    where = f"line {lines[-1]}: " if lines else ""
    return where + " ".join(excinfo.exconly().split())[:LONGEST_CAUSE]
