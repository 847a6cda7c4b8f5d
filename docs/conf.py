"""Sphinx's settings for the manual's site."""

import re
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import brisklearn

project = "brisklearn"
release = brisklearn.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
templates_path = ["templates"]
exclude_patterns = ["templates"]

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
smartquotes = False
myst_heading_anchors = 3

default_role = "code"
add_module_names = False
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator, tuple"}
autosummary_ignore_module_all = False
numpydoc_show_class_members = False


def _skip_routing(app: Sphinx, kind: str, name: str, *details: Any) -> bool | None:
    """Leave out the methods that scikit-learn adds to each class."""
    return True if re.fullmatch(r"set_\w+_request|set_output|get_metadata_routing", name) else None


def _unlink(app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """Make plain text of references to scikit-learn's manual, and of shapes such as (n_leaves_,), which look alike."""
    for number, line in enumerate(lines):
        line = re.sub(r":(?:ref|term):`([^`<]+?)(?: <.*?>)?`", r"\1", line)
        field, colon, meaning = line.partition(" : ")
        lines[number] = field + colon + re.sub(r"_\b(?!`)", r"\\_", meaning)


def _link_home(app: Sphinx, page: str, source: list[str]) -> None:
    """Point links to the README at the page that includes it."""
    source[0] = source[0].replace("](../README.md", "](index.md")


def setup(app: Sphinx) -> None:
    """Register the hooks, and drop the API's generated pages, of which some may be for modules that are gone."""
    shutil.rmtree(Path(app.srcdir, "api"), ignore_errors=True)
    app.connect("autodoc-skip-member", _skip_routing)
    app.connect("autodoc-process-docstring", _unlink, priority=0)  # before numpydoc
    app.connect("source-read", _link_home)
