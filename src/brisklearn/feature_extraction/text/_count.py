"""Term counts over a vocabulary."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.utils.metadata_routing import UNUSED

from brisklearn._base.estimator import fitting
from brisklearn._base.parameters import NONE, Rule, integer, real
from brisklearn._base.types import MatrixLike, SparseMatrix
from brisklearn._base.validation import as_matrix
from brisklearn._native import core
from brisklearn._native import text as kernels
from brisklearn.feature_extraction.text._analysis import Step, Vectorizer
from brisklearn.feature_extraction.text._matrix import DTYPE, Weighting, assemble, require_documents
from brisklearn.feature_extraction.text._pruning import Pruning
from brisklearn.feature_extraction.text._vocabulary import StandIns, Vocabulary, narrow
from brisklearn.feature_extraction.text._words import are_whole_clauses

_SHARE = real(0, 1, "[]")
_DOCUMENT_FREQUENCY = integer(1) | Rule(
    lambda value: not isinstance(value, (int, np.integer)) and _SHARE.accepts(value), _SHARE.description
)
_TERMS = Rule(lambda value: isinstance(value, Iterable) and not isinstance(value, str), "a mapping or a list of terms")

# Enough terms to tell clauses from words.
_TERMS_SAMPLED = 64


class CountVectorizer(Vectorizer):
    """Turn documents into a sparse matrix of term counts.

    A document is a string, bytes, a list of tokens or, as `input` says, a file. Any iterable of
    them is read once, in chunks.

    Parameters
    ----------
    input : {"content", "filename", "file"}, default="content"
        Whether the documents are given themselves, by their paths or as open files.
    encoding : str, default="utf-8"
        How bytes are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What is done with bytes that cannot be.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Decompose characters, and drop what is then not ASCII, or is an accent.
    lowercase : bool, default=True
        Fold capitals.
    preprocessor : callable, default=None
        Takes the place of `strip_accents` and `lowercase`.
    tokenizer : callable, default=None
        Takes the place of `token_pattern`.
    stop_words : "english" or list of str, default=None
        Tokens that are dropped before n-grams are made.
    token_pattern : str or None, default="auto"
        The regular expression that tokens match. "auto" takes runs of two or more word characters
        from text that is composed (NFC), and keeps a word's combining marks in it.
    ngram_range : (int, int), default=(1, 1)
        The least and the most words or characters in a term.
    analyzer : {"word", "char", "char_wb"} or callable, default="word"
        What n-grams are made of; "char_wb" keeps within words. A callable gives all of a
        document's terms itself.
    max_df, min_df : int or float, default=1.0 and 1
        The most and the fewest documents that a term may be in. A float is a share of them all.
    max_features : int, default=None
        Keep only so many terms, the most frequent. Ties go alphabetically.
    vocabulary : mapping or iterable, default=None
        The terms and their columns, if they are not to be learned.
    binary : bool, default=False
        Count a term once in a document.
    dtype : dtype, default=numpy.int64
        The type of the matrix.
    cjk_bigrams : bool, default=False
        Take overlapping pairs of characters as the words of Chinese and Japanese.
    n_jobs : int, default=None
        The most threads to use. None allows all.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term.
    fixed_vocabulary_ : bool
        Whether `vocabulary` was given.

    Examples
    --------
    >>> from brisklearn.feature_extraction.text import CountVectorizer
    >>> vectorizer = CountVectorizer()
    >>> vectorizer.fit_transform(["Tea for two", "and two for tea, tea"]).toarray()
    array([[0, 1, 1, 1],
           [1, 1, 2, 1]])
    >>> vectorizer.vocabulary_
    {'and': 0, 'for': 1, 'tea': 2, 'two': 3}
    """

    _rules: ClassVar[dict[str, Rule]] = Vectorizer._rules | {
        "max_df": _DOCUMENT_FREQUENCY,
        "min_df": _DOCUMENT_FREQUENCY,
        "max_features": NONE | integer(1),
        "vocabulary": NONE | _TERMS,
        "dtype": DTYPE,
    }

    # The documents are the input, and not metadata to be routed.
    __metadata_request__fit: ClassVar = {"raw_documents": UNUSED}
    __metadata_request__partial_fit: ClassVar = {"raw_documents": UNUSED}
    __metadata_request__transform: ClassVar = {"raw_documents": UNUSED}

    fixed_vocabulary_ = False
    _terms: Vocabulary

    # What `partial_fit` goes on from: the corpus's "size", and for all its "terms" their numbers of
    # "documents" and "occurrences". None after a `fit` that left some terms out.
    _corpus: dict[str, Any] | None

    def __init__(
        self,
        *,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: str | Callable[[str], str] | None = None,
        lowercase: bool = True,
        preprocessor: Step | None = None,
        tokenizer: Step | None = None,
        stop_words: str | Iterable[str] | None = None,
        token_pattern: str | None = "auto",
        ngram_range: tuple[int, int] = (1, 1),
        analyzer: str | Step = "word",
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Mapping[Any, int] | Iterable[Any] | None = None,
        binary: bool = False,
        dtype: DTypeLike = np.int64,
        cjk_bigrams: bool = False,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.input = input
        self.encoding = encoding
        self.decode_error = decode_error
        self.strip_accents = strip_accents
        self.lowercase = lowercase
        self.preprocessor = preprocessor
        self.tokenizer = tokenizer
        self.stop_words = stop_words
        self.token_pattern = token_pattern
        self.ngram_range = ngram_range
        self.analyzer = analyzer
        self.max_df = max_df
        self.min_df = min_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.binary = binary
        self.dtype = dtype
        self.cjk_bigrams = cjk_bigrams
        self.n_jobs = n_jobs
        self.verbose = verbose

    @fitting
    def fit(self, raw_documents: Iterable[Any], y: object = None) -> Self:
        """Learn from the documents."""
        with self._native_call() as call:
            self._learn(call, raw_documents)
        return self

    @fitting
    def partial_fit(self, raw_documents: Iterable[Any], y: object = None) -> Self:
        """Add documents to those seen so far, and learn what one `fit` on them all would.

        New terms take their places in sorted order, so columns move from one call to the next.
        """
        self._take_edits()
        if vars(self).get("_corpus", {}) is None:
            raise ValueError(
                "partial_fit cannot go on from a fit with min_df, max_df or max_features, which forgot the terms "
                "that it left out, or from a vocabulary_ that was changed by hand. Use partial_fit from the start."
            )
        with self._native_call() as call:
            self._learn(call, raw_documents, earlier=vars(self).get("_corpus", {}))
        return self

    @fitting
    def fit_transform(self, raw_documents: Iterable[Any], y: object = None) -> SparseMatrix:
        """Learn from the documents and return their matrix, reading them once."""
        with self._native_call() as call:
            rows = kernels.Rows(call)
            self._learn(call, raw_documents, rows)
            return self._assemble(call, rows)

    def transform(self, raw_documents: Iterable[Any]) -> SparseMatrix:
        """Return a row for each document. Terms outside the vocabulary are passed over."""
        self._check_parameters()
        with self._native_call() as call:
            rows = kernels.Rows(call)
            self._look_up(call, raw_documents, rows)
            return self._assemble(call, rows)

    def inverse_transform(self, X: MatrixLike) -> list[NDArray[Any]]:
        """Return the terms that are not zero in each row."""
        names = self.get_feature_names_out()
        present = sparse.csr_array(as_matrix(X), copy=True)
        present.eliminate_zeros()
        if present.shape[1] != len(names):
            raise ValueError(f"X has {present.shape[1]} features, but the vocabulary has {len(names)} terms.")
        return np.split(names[present.indices], present.indptr[1:-1])

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return the term of each column."""
        terms = self._vocabulary().terms()
        return np.fromiter(terms, object, len(terms))

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """The column of each term."""
        try:
            return self._terms.columns
        except AttributeError:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet, so it has no vocabulary_.") from None

    @vocabulary_.setter
    def vocabulary_(self, columns: Mapping[Any, int]) -> None:
        self._terms, self._corpus, self.fixed_vocabulary_ = Vocabulary.given(columns), None, True

    def _vocabulary(self) -> Vocabulary:
        """Return the terms in force. A given `vocabulary` needs no fit."""
        if "_terms" not in vars(self):
            if self.vocabulary is None:
                raise NotFittedError(f"Vocabulary not fitted or provided: call fit on this {type(self).__name__}.")
            self._check_parameters()
            self._terms, self.fixed_vocabulary_ = Vocabulary.given(self.vocabulary), True
        self._take_edits()
        if len(self._terms) == 0:
            raise ValueError("There is an empty vocabulary: no terms were given, or none so far survive pruning.")
        return self._terms

    def _take_edits(self) -> None:
        """Follow what a user has done to the `vocabulary_` dict."""
        if "_terms" in vars(self) and (terms := self._terms.current()) is not self._terms:
            self._terms, self._corpus = terms, None

    def _look_up(self, call: core.Call, documents: Iterable[Any], rows: kernels.Rows) -> int:
        terms = self._vocabulary()
        index = terms.composed_index if self.fixed_vocabulary_ and self._composes else terms.index
        return self._reader().read(call, documents, index, rows, terms.stand_ins.find)

    def _learn(
        self,
        call: core.Call,
        documents: Iterable[Any],
        rows: kernels.Rows | None = None,
        earlier: dict[str, Any] | None = None,
    ) -> None:
        """Learn the vocabulary and the weights. Only `partial_fit` gives an `earlier` corpus, at first empty."""
        self._warn_of_idle_parameters()
        self._warn_of_unreachable_stop_words()
        if earlier and ("terms" in earlier) != (self.vocabulary is None):
            raise ValueError("The vocabulary parameter has changed since the last call to partial_fit.")
        if self.vocabulary is None:
            self._learn_terms(call, documents, rows, earlier)
        else:
            self._adopt_terms(call, documents, rows or kernels.Rows(call), earlier)

    def _adopt_terms(
        self, call: core.Call, documents: Iterable[Any], rows: kernels.Rows, earlier: dict[str, Any] | None
    ) -> None:
        assert self.vocabulary is not None
        if not earlier:
            self._terms, self.fixed_vocabulary_ = Vocabulary.given(self.vocabulary), True
            self._warn_of_capitals()
        size = self._look_up(call, documents, rows)
        frequencies = rows.document_frequencies(len(self._terms))
        if earlier:
            size, frequencies = size + earlier["size"], frequencies + earlier["documents"].astype(np.int64)
        self._corpus = {"size": size, "documents": narrow(frequencies)}
        self._learn_weights(frequencies, size)

    def _learn_terms(
        self, call: core.Call, documents: Iterable[Any], rows: kernels.Rows | None, earlier: dict[str, Any] | None
    ) -> None:
        census, stand_ins, size = kernels.Census(call), StandIns(), 0
        if earlier:
            seen = Vocabulary(*earlier["terms"])
            census.resume(seen.text, seen.starts, *(earlier[k].astype(np.int64) for k in ("documents", "occurrences")))
            stand_ins, size = seen.stand_ins, earlier["size"]
        size += self._reader().read(call, documents, census, rows, stand_ins.__getitem__)
        require_documents(size)

        is_final = earlier is None
        pruning = Pruning.resolve(self.min_df, self.max_df, self.max_features, size)
        text, starts, frequencies, occurrences = census.conclude(call, pruning.least if is_final else 1)
        seen = Vocabulary(text, starts, stand_ins)
        kept = pruning.choose(seen, frequencies, frequencies if self.binary else occurrences)
        if is_final and len(kept) == 0:
            raise ValueError(pruning.why_nothing_is_left(size))
        if rows is not None:
            columns = np.full(len(seen), -1, np.int32)
            columns[kept] = np.arange(len(kept), dtype=np.int32)
            census.renumber(call, columns, rows)

        self._terms, self._corpus, self.fixed_vocabulary_ = seen.select(kept), None, False
        if not is_final or (pruning.least <= 1 and len(kept) == len(seen)):
            counts = {"documents": narrow(frequencies), "occurrences": narrow(occurrences)}
            self._corpus = {"size": size, "terms": seen.save(), **counts}
        self._warn_of_clauses(seen)
        self._learn_weights(frequencies[kept], size)

    def _learn_weights(self, frequencies: NDArray[np.int64], size: int) -> None:
        """Take note of how many of the corpus's `size` documents hold each column's term. Counts need nothing."""

    def _assemble(self, call: core.Call, rows: kernels.Rows) -> SparseMatrix:
        return assemble(call, rows, len(self._terms), Weighting(binary=self.binary), self.dtype)

    def _warn_of_capitals(self) -> None:
        if self.lowercase and self.preprocessor is None and not self._analyzes_in_python:
            text = "".join(term for term in self._terms.terms() if isinstance(term, str))
            if text != text.lower():
                warnings.warn(
                    "Upper case characters found in vocabulary. With lowercase=True those terms match nothing.",
                    stacklevel=2,
                )

    def _warn_of_clauses(self, terms: Vocabulary) -> None:
        splits_at_spaces = self.analyzer == "word" and self.tokenizer is None and not self.cjk_bigrams
        may_hold_cjk = terms.text.max(initial=0) >= 0xE3  # the least first byte of those characters
        if splits_at_spaces and may_hold_cjk and are_whole_clauses(terms.sample(_TERMS_SAMPLED)):
            warnings.warn(
                "The vocabulary is made of whole clauses, because Chinese and Japanese have no spaces between "
                "words. Pass cjk_bigrams=True, or a tokenizer that finds the words.",
                stacklevel=2,
            )

    def __getstate__(self) -> dict[str, Any]:
        self._take_edits()
        state = super().__getstate__()
        if "_terms" in state:
            state["_terms"] = self._terms.save()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_terms" in state:
            self._terms = Vocabulary(*state["_terms"])
