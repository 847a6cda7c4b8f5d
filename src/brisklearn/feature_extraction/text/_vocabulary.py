"""The terms of a model, packed into two arrays. The dict that users see is made when they ask for it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from brisklearn._base.types import IndexArray
from brisklearn._native import text as kernels
from brisklearn.feature_extraction.text._alphabet import encode
from brisklearn.feature_extraction.text._folding import compose_tokens


class StandIns(dict[Hashable, str]):
    """Strings that the kernels count in place of other tokens, such as tuples or numbers.

    Each begins with a noncharacter and a lone surrogate, which no decoded text holds.
    """

    PREFIX = "\U0010ffff\udfff"

    def __missing__(self, token: Hashable) -> str:
        return self.setdefault(token, f"{self.PREFIX}{len(self)}")

    def find(self, token: Hashable) -> str:
        """Return a token's stand-in without making one."""
        return self.get(token, self.PREFIX)


def _noting_the_edit(method: Callable[..., Any]) -> Any:
    def edit(self: "Columns", /, *args: Any, **kwargs: Any) -> Any:
        self.edited = True
        return method(self, *args, **kwargs)

    return edit


class Columns(dict[Any, int]):
    """A dict from terms to columns, which notes when a user has changed it and so the model must too."""

    edited = False

    __setitem__ = _noting_the_edit(dict.__setitem__)
    __delitem__ = _noting_the_edit(dict.__delitem__)
    __ior__ = _noting_the_edit(dict.__ior__)
    clear = _noting_the_edit(dict.clear)
    pop = _noting_the_edit(dict.pop)
    popitem = _noting_the_edit(dict.popitem)
    setdefault = _noting_the_edit(dict.setdefault)
    update = _noting_the_edit(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


def narrow(numbers: NDArray[np.int64]) -> NDArray[Any]:
    """Convert counts to the smallest type that holds them, for saving."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


class Vocabulary:
    """Terms in the order of their columns: term i is the UTF-8 in `text` from `starts[i]` to `starts[i + 1]`."""

    def __init__(self, text: NDArray[np.uint8], starts: NDArray[Any], stand_ins: Mapping[Hashable, str]) -> None:
        self.text = text
        self.starts = starts.astype(np.int64, copy=False)
        self.stand_ins = StandIns(stand_ins)

    @classmethod
    def pack(cls, terms: Iterable[Hashable]) -> Self:
        """Make a vocabulary of terms that are in order."""
        stand_ins = StandIns()
        strings = [term if isinstance(term, str) else stand_ins[term] for term in terms]
        text = np.frombuffer(encode("".join(strings)), np.uint8)
        starts = np.fromiter(chain([0], map(len, strings)), np.int64, len(strings) + 1).cumsum()
        if len(text) > starts[-1]:
            starts = np.append(np.flatnonzero(text & 0xC0 != 0x80), len(text))[starts]  # from characters to bytes
        return cls(text, starts, stand_ins)

    @classmethod
    def given(cls, vocabulary: Mapping[Any, int] | Iterable[Any]) -> Self:
        """Check and pack a user's mapping from terms to columns, or collection of terms."""
        if isinstance(vocabulary, Mapping):
            by_column = {column: term for term, column in vocabulary.items()}
            if len(by_column) < len(vocabulary):
                raise ValueError("Vocabulary contains repeated indices: each term needs a column of its own.")
            try:
                return cls.pack([by_column[column] for column in range(len(by_column))])
            except KeyError as gap:
                raise ValueError(f"Vocabulary of size {len(by_column)} doesn't contain index {gap}.") from None
        terms = sorted(vocabulary) if isinstance(vocabulary, (set, frozenset)) else list(vocabulary)
        last_column = dict(zip(terms, range(len(terms)), strict=True))
        if len(last_column) < len(terms):
            repeated = next(term for column, term in enumerate(terms) if last_column[term] != column)
            raise ValueError(f"Duplicate term in vocabulary: {repeated!r}")
        return cls.pack(terms)

    def save(self) -> tuple[NDArray[np.uint8], NDArray[Any], dict[Hashable, str]]:
        """Return the constructor's arguments, as plain objects."""
        return self.text, narrow(self.starts), dict(self.stand_ins)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def terms(self) -> list[Any]:
        """Unpack the terms."""
        strings = kernels.decode_terms(self.text, self.starts)
        tokens = {stand_in: token for token, stand_in in self.stand_ins.items()}
        return [tokens.get(string, string) for string in strings] if tokens else strings

    def sample(self, count: int) -> list[str]:
        """Unpack about `count` terms, evenly spread."""
        spread = range(0, len(self), max(len(self) // count, 1))
        return [self.text[self.starts[i] : self.starts[i + 1]].tobytes().decode(errors="replace") for i in spread]

    def in_sorted_order(self, columns: IndexArray) -> IndexArray:
        """Put rising columns of a census in the order of their terms. Only stand-ins can be out of it."""
        return np.array(sorted(columns, key=self.terms().__getitem__), np.intp) if self.stand_ins else columns

    def select(self, columns: IndexArray) -> "Vocabulary":
        """Keep the terms of a census at some columns, which are `in_sorted_order`."""
        if self.stand_ins:
            return self.pack(map(self.terms().__getitem__, columns))
        if len(columns) == len(self):
            return self
        kept, sizes = np.zeros(len(self), bool), np.diff(self.starts)
        kept[columns] = True
        return Vocabulary(self.text[np.repeat(kept, sizes)], np.concatenate([[0], np.cumsum(sizes[columns])]), {})

    @cached_property
    def columns(self) -> Columns:
        """The column of each term."""
        return Columns(zip(self.terms(), range(len(self)), strict=True))

    def current(self) -> "Vocabulary":
        """Return this vocabulary or, if a user has edited its `columns`, the one that they now describe."""
        if "columns" not in vars(self) or not self.columns.edited:
            return self
        edited = self.given(self.columns)
        edited.columns = self.columns
        edited.columns.edited = False
        return edited

    @cached_property
    def index(self) -> kernels.Vocabulary:
        """What the kernels find terms with."""
        return kernels.Vocabulary(self.text, self.starts)

    @cached_property
    def composed_index(self) -> kernels.Vocabulary:
        """The same for composed text, where a term that a user typed decomposed must still be found."""
        if self.text.max(initial=0) < 0x80:
            return self.index
        return self.pack(compose_tokens(kernels.decode_terms(self.text, self.starts))).index
