from collections.abc import Callable, Iterator
from enum import IntEnum, IntFlag
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from brisklearn._base.types import Float64Array, FloatArray, Int32Array, SparseMatrix
from brisklearn._native.core import Call

_Bytes: TypeAlias = NDArray[np.uint8]
_Int64s: TypeAlias = NDArray[np.int64]

SPOILER: int

class Flag(IntFlag):
    """The flags of a Letter, which alphabet.hpp explains."""

    known = ...
    irregular = ...
    space = ...
    dependent = ...
    mark = ...
    joins_back = ...
    joins_forward = ...

class Grams(IntEnum):
    words = ...
    characters = ...
    characters_within_words = ...

class _Weighting(Protocol):
    @property
    def binary(self) -> bool: ...
    @property
    def sublinear(self) -> bool: ...
    @property
    def per_length(self) -> bool: ...
    @property
    def idf(self) -> Float64Array | None: ...
    @property
    def norm(self) -> str | None: ...

def take(documents: Iterator[Any], least_count: int, least_size: int) -> list[Any]:
    """Take documents until there are enough of them and of their bytes, or no more."""

def join_lists(lists: list[Any]) -> tuple[list[Any], _Int64s]:
    """Lay the lists end to end, and return also where each starts and where the last ends."""

def count_strings(values: list[Any]) -> int: ...

class Texts:
    """Views of strings. It takes the list over, and raises TypeError for anything else in it."""

    def __init__(self, strings: list[str]) -> None: ...
    def survey(self, call: Call, alphabet: _Bytes) -> list[int]:
        """Return the code points that the alphabet lacks. If there are none, note the words that it cannot fold."""

    def fold_irregular(self, fold: Callable[[str], str]) -> list[str]:
        """Replace the words that the last survey noted by their folded forms, and return those."""

class Numbering: ...

class Vocabulary(Numbering):
    def __init__(self, text: _Bytes, starts: _Int64s) -> None: ...

class FeatureHash(Numbering):
    def __init__(self, columns: int, alternate_sign: bool) -> None: ...

class Census(Numbering):
    def __init__(self, call: Call) -> None: ...
    def resume(self, text: _Bytes, starts: _Int64s, documents: _Int64s, occurrences: _Int64s) -> None:
        """Add in what an earlier census concluded."""

    def conclude(self, call: Call, least_documents: int) -> tuple[_Bytes, _Int64s, _Int64s, _Int64s]:
        """Return the sorted terms' text and starts, and their numbers of documents and of occurrences."""

    def renumber(self, call: Call, columns: Int32Array, rows: Rows) -> None:
        """Give each concluded term its column in the rows, or drop it if that is negative."""

class Analysis:
    def __init__(
        self,
        grams: Grams,
        ngram_range: tuple[int, int],
        shortest_word: int,
        has_spoilers: bool,
        paired_scripts: NDArray[np.uint32] | None,
        stop_words: Vocabulary | None,
    ) -> None: ...

class Rows:
    def __init__(self, call: Call) -> None: ...
    def document_frequencies(self, width: int) -> _Int64s: ...
    def assemble(
        self, call: Call, width: int, options: _Weighting, dtype: DTypeLike
    ) -> tuple[NDArray[Any], Int32Array, _Int64s]:
        """Return the values, columns and starts of a CSR matrix of float32, float64 or int64."""

def expect_documents(call: Call, count: int) -> None:
    """Give the progress bar its length."""

def count_terms(
    call: Call,
    texts: Texts,
    starts: _Int64s | None,
    alphabet: _Bytes,
    analysis: Analysis,
    numbering: Numbering,
    rows: Rows | None,
) -> None:
    """Count a document for each text or, given `starts`, for each range of texts, which are then tokens."""

def weigh(call: Call, counts: SparseMatrix, options: _Weighting, out: FloatArray) -> NDArray[np.int32]:
    """Write the weights of each row in the order of its columns, and return those. Reject NaN and infinity."""

def document_frequencies(call: Call, counts: SparseMatrix) -> _Int64s:
    """Count the rows in which each column is not zero, and reject NaN and infinity."""

def decode_terms(text: _Bytes, starts: _Int64s) -> list[str]: ...
