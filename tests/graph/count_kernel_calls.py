"""A pytest plugin that reports how often each graph kernel was called."""

from collections import Counter

from brisklearn._native import graph as kernels

calls = Counter()


def _count(name):
    kernel = getattr(kernels, name)

    def counted(*arguments, **options):
        calls[name] += 1
        return kernel(*arguments, **options)

    setattr(kernels, name, counted)


def pytest_configure():
    for name in ("node_betweenness", "arc_betweenness", "closeness", "CliqueStream"):
        _count(name)


def pytest_terminal_summary(terminalreporter):
    for name, count in calls.items():
        terminalreporter.write_line(f"kernel {name}: {count}")
