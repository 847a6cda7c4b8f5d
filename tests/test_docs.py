"""The examples in docstrings and in the manual run, and print what they show."""

import doctest
import pkgutil
import re
import textwrap
from importlib import import_module
from pathlib import Path

import pytest

import brisklearn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(brisklearn.__path__, "brisklearn.")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
AS_A_SCRIPT = {"__name__": "__main__"}
PYTHON = ("python", "pycon")


def blocks_of(page):
    """Return the language and the text of each fenced block, indented or not."""
    found = re.findall(r"(?ms)^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\1", page.read_text(encoding="utf-8"))
    return [(language, textwrap.dedent(block)) for _, language, block in found]


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize("name", [name for name in MODULES if "._native" not in name])
def test_docstring_examples(name):
    assert doctest.testmod(import_module(name), optionflags=FLAGS, extraglobs=AS_A_SCRIPT).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_examples(page):
    names = AS_A_SCRIPT.copy()
    for block in (block for language, block in blocks_of(page) if language in PYTHON):
        if block.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed == 0
            names = example.globs
        else:
            exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_python_escapes_these_tests(page):
    skipped = [block for language, block in blocks_of(page) if language not in PYTHON]
    assert [block for block in skipped if re.search(r"(?m)^(>>> |import |from \S+ import |\w+ = \w.*\()", block)] == []


def test_the_api_reference_has_every_public_class_and_function():
    def exports(modules):
        names = [(module, name) for module in map(import_module, modules) for name in getattr(module, "__all__", [])]
        return set(filter(callable, (getattr(module, name) for module, name in names)))

    listed = re.findall(r"(?m)^ +(brisklearn\S*)$", (ROOT / "docs" / "api.rst").read_text(encoding="utf-8"))
    assert exports(name for name in MODULES if "._" not in name) <= exports(listed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
