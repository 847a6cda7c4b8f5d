"""N-grams in Python, for the callers of `build_analyzer`. The kernels make their own."""

import re
from collections.abc import Sequence
from typing import Any

_SPACES = re.compile(r"\s{2,}")


def word_grams(tokens: Sequence[Any], least: int, most: int) -> list[Any]:
    """Join each `least` to `most` tokens in a row."""
    grams = list(tokens) if least == 1 else []
    for n in range(max(least, 2), min(most, len(tokens)) + 1):
        grams += map(" ".join, zip(*[tokens[i:] for i in range(n)], strict=False))
    return grams


def character_grams(text: str, least: int, most: int) -> list[str]:
    """Cut out each `least` to `most` characters in a row, with several spaces taken as one."""
    text = _SPACES.sub(" ", text)
    grams = list(text) if least == 1 else []
    for n in range(max(least, 2), min(most, len(text)) + 1):
        grams += [text[i : i + n] for i in range(len(text) - n + 1)]
    return grams


def character_grams_within_words(text: str, least: int, most: int) -> list[str]:
    """Do so in each word with a blank at both ends. One that is too short for any counts whole."""
    return [
        word[i : i + n]
        for word in map(" {} ".format, text.split())
        for n in range(min(least, len(word)), min(most, len(word)) + 1)
        for i in range(len(word) - n + 1)
    ]
