"""The token patterns that the kernels can follow: runs of one class of characters."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import chain, groupby, takewhile
from typing import NamedTuple

import numpy as np

from brisklearn.feature_extraction.text._folding import compose

SKLEARN_PATTERN = r"(?u)\b\w\w+\b"

# The blocks of Han characters and kana, with their marks of repetition.
_CJK_RANGES = (
    (0x3005, 0x3007),
    (0x3041, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x1AFF0, 0x1B16F),
    (0x20000, 0x3FFFF),
)
CJK_EDGES = np.array([(first, last + 1) for first, last in _CJK_RANGES], np.uint32)
_CJK = "".join(f"{chr(first)}-{chr(last)}" for first, last in _CJK_RANGES)

_RUN_OF_A_CLASS = re.compile(
    r"""
    (?: \(\?u\) )?
    (?P<bounded> \\b )?
    (?P<characters> \\[wS] | \[ \^?+ (?: [^]\\] | \\. )+ ] )
    (?P<repeats> (?P=characters)* )
    (?: \+ | \{ (?P<least> [1-9][0-9]* ) ,} )
    (?(bounded) \\b )
    """,
    re.VERBOSE,
)

# Classes that can be seen to hold word characters alone.
_PART_OF_W = re.compile(r"\\w|\[\^\\W.*]|\[(?:[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|[а-я]-[а-я]|[А-Я]-[А-Я]|\w|\\[wd])+]")


class WordRule(NamedTuple):
    """A word is a longest run of `characters`, a regular expression's class, if it has `shortest` or more."""

    characters: str
    shortest: int = 1
    spoils: bool = False  # the run must not touch any other word character
    keeps_marks: bool = False  # the run goes on through combining marks


AUTO = WordRule(r"\w", 2, keeps_marks=True)
BETWEEN_SPACES = WordRule(r"\S")


@lru_cache
def word_rule(token_pattern: str | None) -> WordRule | None:
    """Return the rule that finds just what a pattern finds, if there is one."""
    if token_pattern == "auto":
        return AUTO
    parts = _RUN_OF_A_CLASS.fullmatch(token_pattern or "")
    if parts is None:
        return None
    characters, bounded = parts["characters"], bool(parts["bounded"])
    if re.match(characters, " ") or (bounded and not _PART_OF_W.fullmatch(characters)):
        return None
    shortest = len(parts["repeats"]) // len(characters) + int(parts["least"] or 1)
    return WordRule(characters, shortest, spoils=bounded and characters != r"\w")


def is_mark(character: str) -> bool:
    """Say whether a character is a combining mark."""
    return unicodedata.category(character)[0] == "M"


def characters_that_may_combine() -> Iterator[str]:
    """Go through the parts of Unicode that hold all its marks and all its compositions."""
    return map(chr, chain(range(0x3400), range(0xA000, 0xAC00), range(0xFB00, 0x20000), range(0xE0100, 0xE0200)))


@cache
def _marks(last: str) -> str:
    """List the marks up to the character `last` for a character class, as ranges."""
    characters = takewhile(last.__ge__, characters_that_may_combine())
    runs = (list(run) for are_marks, run in groupby(characters, is_mark) if are_marks)
    return "".join(f"{run[0]}-{run[-1]}" for run in runs)


@lru_cache
def _compile(rule: WordRule, last_mark: str | None) -> re.Pattern[str]:
    rest = f"[{rule.characters}{_marks(last_mark)}]" if last_mark else rule.characters
    edge = r"\b" if rule.spoils else ""
    return re.compile(f"{edge}{rule.characters}{rest}{{{rule.shortest - 1},}}{edge}")


def tokenizer(rule: WordRule, cjk_bigrams: bool) -> Callable[[str], list[str]]:
    """Return a function that finds in Python the words that the kernels find."""
    if cjk_bigrams:
        return partial(_find_pairs, tokenizer(rule._replace(shortest=1), False), rule.shortest)
    find_runs = _compile(rule, None).findall
    return partial(_find_with_marks, rule, find_runs) if rule.keeps_marks else find_runs


def _find_with_marks(rule: WordRule, find_in_ascii: Callable[[str], list[str]], text: str) -> list[str]:
    if text.isascii():
        return find_in_ascii(text)
    text = compose(text)
    # `re` has a table for the first plane of Unicode, but tries each later range at the end of every word.
    is_in_first_plane = len(codecs.utf_16_le_encode(text, "surrogatepass")[0]) == 2 * len(text)
    return _compile(rule, "\uffff" if is_in_first_plane else "\U0010ffff").findall(text)


def _find_pairs(find_words: Callable[[str], list[str]], shortest: int, text: str) -> list[str]:
    return split_into_pairs(find_words(text), shortest)


@cache
def _cjk_pieces() -> re.Pattern[str]:
    return re.compile(f"([{_CJK}]+)|([^{_CJK}]+)")


def split_into_pairs(words: Iterable[str], shortest: int) -> list[str]:
    """Turn each run of Chinese or Japanese into overlapping pairs, and keep the other pieces that are long enough."""
    tokens = []
    for word in words:
        for run, other in _cjk_pieces().findall(word):
            if run:
                tokens += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
            elif len(other) >= shortest:
                tokens.append(other)
    return tokens


def are_whole_clauses(words: list[str]) -> bool:
    """Say whether a sample of words holds much Chinese or Japanese that was never split into words."""
    # Words in these languages average under three characters, and clauses over twice that. Loanwords
    # in katakana are long too, so they are left out.
    runs = [run for word in words for run, _ in _cjk_pieces().findall(word) if re.search("[^\u30a0-\u30ff]", run)]
    # Their share is taken in bytes, since one clause holds as much of a document as several words of another script.
    clauses, everything = "".join(runs), "".join(words)
    are_many = len(runs) >= min(len(words) / 10, 3) and 10 * len(clauses.encode()) >= len(everything.encode())
    return are_many and len(clauses) > 4 * len(runs)
