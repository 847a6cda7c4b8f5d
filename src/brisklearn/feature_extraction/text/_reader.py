"""Feeding a corpus to the kernels, a chunk at a time."""

from collections.abc import Callable, Hashable, Iterator, Sized
from functools import partial
from itertools import count, groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from brisklearn._native import core
from brisklearn._native import text as kernels
from brisklearn.feature_extraction.text._alphabet import alphabet
from brisklearn.feature_extraction.text._documents import is_missing, iterate, prepare
from brisklearn.feature_extraction.text._folding import Folding
from brisklearn.feature_extraction.text._words import WordRule

# A chunk has about this many bytes of text for each thread: several milliseconds of work.
CHUNK_BYTES_A_THREAD = 4 << 20

# Gives the string that is counted for a token of another type.
StandIn: TypeAlias = Callable[[Hashable], str]


class Reader(NamedTuple):
    """A vectorizer's work on a document, shared out between Python and the kernels."""

    in_python: Callable[[Any], Any]  # gives a string, or a list of tokens
    passes_strings: bool  # whether `in_python` would give back any string as it is
    folding: Folding
    rule: WordRule | None
    analysis: kernels.Analysis
    takes_any_row: bool  # whether a function of the user's may make a document of a table's row
    takes_any_token: bool

    def read(
        self,
        call: core.Call,
        documents: Any,
        numbering: kernels.Numbering,
        rows: kernels.Rows | None,
        stand_in: StandIn,
    ) -> int:
        """Count the documents' terms into `numbering` and `rows`, and return how many documents there were."""
        stream = iterate(documents, rows_are_documents=self.takes_any_row)
        if isinstance(documents, Sized):
            kernels.expect_documents(call, len(documents))
        position = 0
        for chunk in self._chunks(stream, call.threads):
            if isinstance(chunk[0], str):
                self._count_texts(call, chunk, None, numbering, rows)
            else:
                tokens, starts = kernels.join_lists(chunk)
                if kernels.count_strings(tokens) < len(tokens):
                    tokens = self._as_strings(chunk, position, stand_in)
                self._count_texts(call, tokens, starts, numbering, rows)
                tokens.clear()
            position += len(chunk)
            chunk.clear()  # before the next is read
        return position

    def _chunks(self, stream: Iterator[Any], threads: int) -> Iterator[list[Any]]:
        """Yield lists of strings, and lists of token lists."""
        in_python = partial(prepare, self.in_python)
        if not self.passes_strings:
            stream = map(in_python, stream, count())
        position = 0
        while chunk := kernels.take(stream, threads, threads * CHUNK_BYTES_A_THREAD):
            strings = kernels.count_strings(chunk)
            if self.passes_strings and strings < len(chunk):
                chunk = list(map(in_python, chunk, count(position)))
                strings = kernels.count_strings(chunk)
            position += len(chunk)
            if strings in (0, len(chunk)):
                yield chunk
            else:
                yield from (list(alike) for _, alike in groupby(chunk, lambda document: isinstance(document, str)))

    def _as_strings(self, documents: list[Any], first: int, stand_in: StandIn) -> list[str]:
        """Lay the documents' tokens end to end, with stand-ins for those that are not strings."""

        def as_string(token: Any, position: int) -> str:
            if self.takes_any_token and not is_missing(token):
                return stand_in(token)
            raise ValueError(f"The document at position {position} has the token {token!r}, which is not a string.")

        return [
            token if isinstance(token, str) else as_string(token, position)
            for position, document in enumerate(documents, first)
            for token in document
        ]

    def _count_texts(
        self,
        call: core.Call,
        strings: list[str],
        starts: NDArray[np.int64] | None,
        numbering: kernels.Numbering,
        rows: kernels.Rows | None,
    ) -> None:
        rule = self.rule if starts is None else None
        texts = kernels.Texts(strings)
        table = alphabet(self.folding, rule).prepare(call, texts)
        kernels.count_terms(call, texts, starts, table, self.analysis, numbering, rows)
