"""What the three vectorizers share: their way from a document to its terms."""

import re
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from functools import lru_cache, partial
from numbers import Integral
from typing import Any, ClassVar

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import Tags

from brisklearn._base.call import native_call_with_progress
from brisklearn._base.estimator import Estimator
from brisklearn._base.parameters import BOOLEAN, CALLABLE, N_JOBS, NONE, VERBOSE, Rule, instance_of, one_of
from brisklearn._native import core
from brisklearn._native import text as kernels
from brisklearn.feature_extraction.text import _grams, _words
from brisklearn.feature_extraction.text._documents import is_missing
from brisklearn.feature_extraction.text._folding import ACCENT_STRIPPERS, TOKEN_LISTS, Folding, compose, compose_tokens
from brisklearn.feature_extraction.text._reader import Reader
from brisklearn.feature_extraction.text._vocabulary import Vocabulary

Step = Callable[[Any], Any]

_BYTE_ORDER_MARK = "\ufeff"

_STRING = instance_of(str, "a string")
_NGRAM_RANGE = Rule(
    lambda pair: (
        isinstance(pair, (tuple, list))
        and len(pair) == 2
        and isinstance(pair[0], (int, Integral))
        and isinstance(pair[1], (int, Integral))
        and 1 <= int(pair[0]) <= int(pair[1]) <= sys.maxsize
    ),
    "a pair of ints (least, most) with 1 <= least <= most",
)


class Vectorizer(Estimator):
    """Has scikit-learn's `build_*` methods, which a subclass may override, and runs natively the steps that it can."""

    _rules: ClassVar[dict[str, Rule]] = {
        "input": one_of("content", "filename", "file"),
        "encoding": _STRING,
        "decode_error": one_of("strict", "ignore", "replace"),
        "strip_accents": NONE | one_of(*ACCENT_STRIPPERS) | CALLABLE,
        "lowercase": BOOLEAN,
        "preprocessor": NONE | CALLABLE,
        "tokenizer": NONE | CALLABLE,
        "stop_words": NONE | one_of("english") | instance_of((list, tuple, set, frozenset), "a list of words"),
        "token_pattern": NONE | _STRING,
        "ngram_range": _NGRAM_RANGE,
        "analyzer": one_of("word", "char", "char_wb") | CALLABLE,
        "binary": BOOLEAN,
        "cjk_bigrams": BOOLEAN,
        "n_jobs": N_JOBS,
        "verbose": VERBOSE,
    }

    input: str
    encoding: str
    decode_error: str
    strip_accents: str | Callable[[str], str] | None
    lowercase: bool
    preprocessor: Step | None
    tokenizer: Step | None
    stop_words: str | Iterable[str] | None
    token_pattern: str | None
    ngram_range: tuple[int, int]
    analyzer: str | Step
    cjk_bigrams: bool
    n_jobs: int | None
    verbose: bool | int

    def decode(self, doc: Any) -> Any:
        """Read a document as `input` says, and turn bytes into text."""
        source = None
        if self.input == "filename":
            with open(doc, "rb") as source:
                doc = source.read()
        elif self.input == "file":
            source, doc = doc, doc.read()
        if isinstance(doc, bytes):
            try:
                return doc.decode(self.encoding, self.decode_error).removeprefix(_BYTE_ORDER_MARK)
            except UnicodeDecodeError as error:
                name = getattr(source, "name", "The document")
                error.add_note(f"{name} is not in {self.encoding}. Set encoding, or decode_error='replace'.")
                raise
        if not isinstance(doc, str) and is_missing(doc):
            raise ValueError(f"{doc} is an invalid document.")
        return doc

    def get_stop_words(self) -> frozenset[str] | None:
        """Return the words that are left out."""
        if isinstance(self.stop_words, str):
            self._rules["stop_words"].check("stop_words", self.stop_words, type(self).__name__)
            return frozenset(ENGLISH_STOP_WORDS)
        return None if self.stop_words is None else frozenset(self.stop_words)

    def build_preprocessor(self) -> Step:
        """Return the function that folds a decoded document."""
        return self._folding().preprocess if self.preprocessor is None else self.preprocessor

    def build_tokenizer(self) -> Step:
        """Return the function that splits a folded document into tokens."""
        rule = _words.word_rule(self.token_pattern)
        if self.tokenizer is None and rule is not None:
            return _words.tokenizer(rule, self.cjk_bigrams)
        if self.tokenizer is not None:
            return self.tokenizer
        if self.token_pattern is None:
            raise ValueError("token_pattern is None, so a tokenizer must be given.")
        pattern = re.compile(self.token_pattern)
        if pattern.groups > 1:
            raise ValueError("More than 1 capturing group in token pattern. Write the others as (?:...).")
        return pattern.findall

    def build_analyzer(self) -> Step:
        """Return a Python function from a raw document to the terms that are counted for it."""
        if callable(self.analyzer):
            return partial(_in_turn, (self.decode, self.analyzer))
        self._check_parameters()
        steps = [self.decode, self.build_preprocessor()]
        if self.analyzer == "word":
            steps += self._word_steps()
        elif self._composes:
            steps.append(compose)
        least, most = self.ngram_range
        if self.analyzer != "word" or most > 1:
            steps.append(partial(_GRAMS[self.analyzer][1], least=least, most=most))
        return partial(_in_turn, steps)

    def _word_steps(self) -> list[Step]:
        """Return the steps in Python from a folded document to the list of its words."""
        respell: Step = compose_tokens if self._composes else list
        if self._word_rule() is not None:
            steps: list[Step] = [partial(_by_form, self.build_tokenizer(), respell)]
        else:
            steps = [self._split_step(), respell]
            if self.cjk_bigrams:
                steps.append(partial(_words.split_into_pairs, shortest=1))
        if stop_words := self.get_stop_words():
            steps.append(partial(_without, frozenset(respell(stop_words))))
        return steps

    @property
    def _composes(self) -> bool:
        return self.token_pattern == "auto" and not self._analyzes_in_python

    @property
    def _analyzes_in_python(self) -> bool:
        return callable(self.analyzer) or self._overrides("build_analyzer")

    @property
    def _folds_in_python(self) -> bool:
        return self.preprocessor is not None or callable(self.strip_accents) or self._overrides("build_preprocessor")

    def _overrides(self, method: str) -> bool:
        return method in vars(self) or getattr(type(self), method) is not getattr(Vectorizer, method)

    def _folding(self) -> Folding:
        strip = self.strip_accents
        self._rules["strip_accents"].check("strip_accents", strip, type(self).__name__)
        return Folding(self.lowercase, ACCENT_STRIPPERS[strip] if isinstance(strip, str) else strip, self._composes)

    def _word_rule(self) -> _words.WordRule | None:
        """Return the rule by which the kernels find words, or None if Python must."""
        if self.tokenizer is not None or self._overrides("build_tokenizer"):
            return None
        return _words.word_rule(self.token_pattern)

    def _split_step(self) -> Step:
        """Return the tokenizer, which unless it is the user's lets lists of tokens by."""
        tokenize = self.build_tokenizer()
        return tokenize if self.tokenizer is not None else partial(_by_form, tokenize, tuple)

    def _reader(self) -> Reader:
        """Give the kernels all the steps that follow the last one that a user wrote."""
        if self._analyzes_in_python:
            as_they_are = kernels.Analysis(kernels.Grams.words, (1, 1), 1, False, None, None)
            analyze = partial(_in_turn, (self.build_analyzer(), tuple))
            return Reader(analyze, False, Folding(), None, as_they_are, takes_any_row=True, takes_any_token=True)

        assert isinstance(self.analyzer, str)
        by_words = self.analyzer == "word"
        rule = self._word_rule() if by_words else _words.BETWEEN_SPACES if self.analyzer == "char_wb" else None
        splits_in_python = by_words and rule is None

        steps: list[Step] = [self.decode]
        folding = self._folding()
        if splits_in_python or self._folds_in_python:
            steps.append(self.build_preprocessor())
            folding = Folding(compose=folding.compose)
        stop_words = frozenset((by_words and self.get_stop_words()) or ())
        stop_index, other_stop_tokens = _sort_stop_words(stop_words, folding.compose)
        if splits_in_python:
            steps += [self._split_step(), partial(_without, other_stop_tokens) if other_stop_tokens else tuple]
        passes_strings = len(steps) == 1 and self.input == "content" and not self._overrides("decode")
        if not by_words:
            steps.append(_require_text)

        analysis = kernels.Analysis(
            _GRAMS[self.analyzer][0],
            self.ngram_range,
            rule.shortest if rule else 1,
            rule.spoils if rule else False,
            _words.CJK_EDGES if self.cjk_bigrams else None,
            stop_index,
        )
        takes_any_row = self.preprocessor is not None or self.tokenizer is not None
        takes_any_token = splits_in_python and self.ngram_range[1] == 1 and not self.cjk_bigrams
        in_python = steps[0] if len(steps) == 1 else partial(_in_turn, steps)
        return Reader(in_python, passes_strings, folding, rule, analysis, takes_any_row, takes_any_token)

    def _native_call(self) -> AbstractContextManager[core.Call]:
        return native_call_with_progress(self.n_jobs, self.verbose, type(self).__name__, "doc")

    def _warn_of_idle_parameters(self) -> None:
        has_own_pattern = self.token_pattern not in (None, "auto", _words.SKLEARN_PATTERN)
        idle = {}
        if self.analyzer != "word":
            given = {"stop_words": self.stop_words, "tokenizer": self.tokenizer, "cjk_bigrams": self.cjk_bigrams}
            idle["'analyzer' != 'word'"] = given | {"token_pattern": has_own_pattern}
        elif self.tokenizer is not None:
            idle["'tokenizer' is not None"] = {"token_pattern": has_own_pattern}
        if callable(self.analyzer):
            given = {"preprocessor": self.preprocessor, "ngram_range": tuple(self.ngram_range) != (1, 1)}
            idle["'analyzer' is callable"] = given | {"strip_accents": self.strip_accents}
        elif self.preprocessor is not None:
            idle["'preprocessor' is not None"] = {"strip_accents": self.strip_accents}
        for reason, parameters in idle.items():
            for name in filter(parameters.get, parameters):
                warnings.warn(f"The parameter {name!r} will not be used since {reason}.", stacklevel=2)

    def _warn_of_unreachable_stop_words(self) -> None:
        stop_words = self.get_stop_words() if self.analyzer == "word" else None
        if not stop_words:
            return
        preprocess, tokenize = self.build_preprocessor(), self.build_tokenizer()
        strays: list[str] = []
        with suppress(Exception):  # a user's functions need not take strings
            # No rule reaches across a blank, so one text does for all the words.
            texts = stop_words if self._folds_in_python or self._word_rule() is None else [" ".join(stop_words)]
            tokens = {token for text in texts for token in tokenize(preprocess(text)) if token not in stop_words}
            if tokens and self._composes:
                tokens = set(compose_tokens(tokens)).difference(compose_tokens(stop_words))
            strays = sorted(tokens)
        if strays:
            warnings.warn(
                "Your stop_words may be inconsistent with your preprocessing. "
                f"In a document they become {strays!r}, which are not on the list.",
                stacklevel=2,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


# For each analyzer, its n-grams in the kernels and in Python.
_GRAMS: dict[str, tuple[kernels.Grams, Callable[..., list[Any]]]] = {
    "word": (kernels.Grams.words, _grams.word_grams),
    "char": (kernels.Grams.characters, _grams.character_grams),
    "char_wb": (kernels.Grams.characters_within_words, _grams.character_grams_within_words),
}


# A saved model that was given the result of a `build_` method names its steps, so none of them may be renamed.
def _in_turn(steps: Iterable[Step], value: Any) -> Any:
    for step in steps:
        value = step(value)
    return value


def _by_form(for_text: Step, for_tokens: Step, document: Any) -> Any:
    return for_tokens(document) if isinstance(document, TOKEN_LISTS) else for_text(document)


def _without(stop_words: frozenset[Any], tokens: Iterable[Any]) -> list[Any]:
    return [token for token in tokens if token not in stop_words]


def _require_text(document: Any) -> Any:
    if isinstance(document, TOKEN_LISTS):
        raise ValueError("Character n-grams are taken from strings, but a document is a list of tokens.")
    return document


def _unless_split(tokenize: Step, document: Any) -> Any:
    """Serve in the analyzers that format 1 saved."""
    return _by_form(tokenize, tuple, document)


def _find_words(text: str, rule: _words.WordRule, cjk_bigrams: bool) -> list[str]:
    """Serve as the tokenizer that format 1 saved."""
    return _words.tokenizer(rule, cjk_bigrams)(text)


@lru_cache(maxsize=8)
def _sort_stop_words(stop_words: frozenset[Any], composes: bool) -> tuple[kernels.Vocabulary | None, frozenset[Any]]:
    """Return the kernels' index of the stop words that are strings, and the others, which Python must drop."""
    strings = [word for word in stop_words if isinstance(word, str)]
    index = Vocabulary.pack(compose_tokens(strings) if composes else strings).index if strings else None
    return index, stop_words.difference(strings)
