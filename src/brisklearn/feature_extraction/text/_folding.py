"""Folding: making one spelling of a word out of its cases, accents and encodings."""

import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import strip_accents_ascii, strip_accents_unicode

# The types of a document that is already split into tokens.
TOKEN_LISTS = (list, tuple, np.ndarray)

ACCENT_STRIPPERS = {"ascii": strip_accents_ascii, "unicode": strip_accents_unicode}

compose = partial(unicodedata.normalize, "NFC")


def compose_tokens(tokens: Iterable[Any]) -> list[Any]:
    """Compose the tokens that are strings."""
    tokens = list(tokens)
    with suppress(TypeError):  # which is raised if some are not
        if unicodedata.is_normalized("NFC", " ".join(tokens)):
            return tokens
    return [compose(token) if isinstance(token, str) else token for token in tokens]


class Folding(NamedTuple):
    """The definition of folding. The kernels' tables are made from it, a character at a time."""

    lowercase: bool = False
    strip_accents: Callable[[str], str] | None = None
    compose: bool = False

    def fold(self, text: str) -> str:
        """Fold a string."""
        if self.lowercase:
            text = text.lower()
        if self.strip_accents is not None:
            text = self.strip_accents(text)
            if self.lowercase:
                text = text.lower()  # stripping can bring out capitals, as from the trade mark sign
        return compose(text) if self.compose else text

    def fold_tokens(self, tokens: Iterable[Any]) -> list[Any]:
        """Fold the tokens that are strings."""
        return [self.fold(token) if isinstance(token, str) else token for token in tokens]

    def preprocess(self, document: Any) -> Any:
        """Serve as the default preprocessor, which leaves other kinds of document to a user's tokenizer."""
        if isinstance(document, str):
            return self.fold(document)
        if isinstance(document, TOKEN_LISTS) and (self.lowercase or self.strip_accents):
            return self.fold_tokens(document)
        return document
