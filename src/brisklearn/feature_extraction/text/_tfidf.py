"""TF-IDF weights, from counts or straight from documents."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array

from brisklearn._base.call import native_call
from brisklearn._base.estimator import Estimator, fitting
from brisklearn._base.parameters import BOOLEAN, N_JOBS, NONE, Rule, one_of
from brisklearn._base.sparse import as_checked_csr, csr_from_dense
from brisklearn._base.types import FloatArray, Matrix, MatrixLike, SparseMatrix
from brisklearn._base.validation import as_matrix, csr_type, query_features, training_features
from brisklearn._native import core
from brisklearn._native import text as kernels
from brisklearn.feature_extraction.text._analysis import Step
from brisklearn.feature_extraction.text._count import CountVectorizer
from brisklearn.feature_extraction.text._matrix import Weighting, assemble, canonical_csr, require_documents

_WEIGHTING_RULES = {
    "norm": NONE | one_of("l1", "l2"),
    "use_idf": BOOLEAN,
    "smooth_idf": BOOLEAN,
    "sublinear_tf": BOOLEAN,
    "weighting": one_of("standard", "textbook"),
}


class _Tfidf(Estimator):
    """What the weighting parameters mean."""

    norm: str | None
    use_idf: bool
    smooth_idf: bool
    sublinear_tf: bool
    weighting: str

    @property
    def idf_(self) -> FloatArray:
        """Each term's inverse document frequency. Assigning it takes the place of learning it."""
        if "idf_" not in self.__dict__:
            raise NotFittedError(f"This {type(self).__name__} is not fitted with use_idf=True, so it has no idf_.")
        idf: FloatArray = self.__dict__["idf_"]
        return idf

    @idf_.setter
    def idf_(self, values: ArrayLike) -> None:
        if not self.use_idf:
            raise ValueError("idf_ cannot be set with use_idf=False, which would ignore it.")
        idf = check_array(values, dtype=[np.float64, np.float32], ensure_2d=False, input_name="idf_")
        expected = (self._number_of_terms() or len(idf),)
        if idf.shape != expected:
            raise ValueError(f"idf_ needs one value for each term, so shape {expected}, but has shape {idf.shape}.")
        self.__dict__["idf_"] = idf

    def _number_of_terms(self) -> int | None:
        """Return how many values an assigned `idf_` must have, if that is settled."""
        return None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.weighting == "textbook" and self.norm == "l1":
            raise ValueError("norm does not apply to weighting='textbook'. To scale its rows, add a Normalizer.")

    def _learn_idf(self, frequencies: NDArray[np.int64], size: int, dtype: DTypeLike) -> None:
        self._forget("idf_")
        if not self.use_idf:
            return
        is_standard = self.weighting == "standard"
        extra = int(is_standard and self.smooth_idf)
        idf = np.log((size + extra) / np.maximum(frequencies + extra, 1)) + is_standard
        if not extra:
            idf[frequencies == 0] = 0  # nothing is known of the term, and the formula is infinite
        self.__dict__["idf_"] = idf.astype(dtype, copy=False)

    def _steps(self, binary: bool = False) -> Weighting:
        is_standard = self.weighting == "standard"
        return Weighting(
            binary=binary,
            sublinear=self.sublinear_tf,
            per_length=not is_standard,
            idf=np.ascontiguousarray(self.idf_, np.float64) if self.use_idf else None,
            norm=self.norm if is_standard else None,
        )


class TfidfTransformer(OneToOneFeatureMixin, TransformerMixin, _Tfidf, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn a matrix of term counts into TF-IDF weights.

    Parameters
    ----------
    norm : {"l1", "l2"} or None, default="l2"
        The norm in which each row is scaled to 1, for the standard weighting.
    use_idf : bool, default=True
        Multiply by each term's inverse document frequency.
    smooth_idf : bool, default=True
        Add 1 to N and to each df, for the standard weighting.
    sublinear_tf : bool, default=False
        Take 1 + log(count) for a count.
    weighting : {"standard", "textbook"}, default="standard"
        For a term that is in df of N documents, "standard" is scikit-learn's
        count * (1 + log(N / df)), and "textbook" is count / length * log(N / df), neither smoothed
        nor scaled. Here a document's length is the sum of its row.
    n_jobs : int, default=None
        The most threads to use. None allows all.

    Attributes
    ----------
    idf_ : ndarray of shape (n_features,)
        Each term's inverse document frequency, if `use_idf`.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if the counts came in a frame.

    Examples
    --------
    >>> from brisklearn.feature_extraction.text import TfidfTransformer
    >>> TfidfTransformer(weighting="textbook").fit_transform([[3, 1], [2, 0]]).toarray().round(3)
    array([[0.   , 0.173],
           [0.   , 0.   ]])
    """

    _rules: ClassVar[dict[str, Rule]] = _WEIGHTING_RULES | {"n_jobs": N_JOBS}

    def __init__(
        self,
        *,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        weighting: str = "standard",
        n_jobs: int | None = None,
    ) -> None:
        self.norm = norm
        self.use_idf = use_idf
        self.smooth_idf = smooth_idf
        self.sublinear_tf = sublinear_tf
        self.weighting = weighting
        self.n_jobs = n_jobs

    @fitting
    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Learn the inverse document frequencies."""
        if (frequencies := _column_lengths(X)) is None:
            self._learn(_as_csr(training_features(self, X, any_order=True)))
        else:
            self._forget("feature_names_in_")
            self.n_features_in_ = len(frequencies)
            self._learn_idf(frequencies, X.shape[0], np.float32 if X.dtype == np.float32 else np.float64)
        return self

    @fitting
    def fit_transform(self, X: MatrixLike, y: object = None) -> SparseMatrix:
        """Learn from the counts and return their weights."""
        counts = _as_csr(training_features(self, X, any_order=True))
        self._learn(counts)
        return self._weigh(counts, X)

    def transform(self, X: MatrixLike, copy: bool = True) -> SparseMatrix:
        """Return the weights. Without `copy`, they may overwrite the counts."""
        self._check_parameters()
        is_set_by_hand = hasattr(self, "idf_") and not hasattr(self, "n_features_in_")
        counts = _as_csr(as_matrix(X, any_order=True) if is_set_by_hand else query_features(self, X, any_order=True))
        if copy or not counts.data.flags.writeable:
            return self._weigh(counts, X)
        columns = kernels.weigh(native_call(self.n_jobs), counts, self._steps(), counts.data)
        if not np.array_equal(columns, counts.indices[: len(columns)]):  # which another matrix may share
            counts.data, counts.indices = counts.data[: len(columns)], columns.astype(counts.indptr.dtype)
        return counts if isinstance(counts, csr_type()) else csr_type()(counts)

    def _learn(self, counts: SparseMatrix) -> None:
        self._learn_idf(kernels.document_frequencies(native_call(self.n_jobs), counts), counts.shape[0], counts.dtype)

    def _weigh(self, counts: SparseMatrix, given: MatrixLike) -> SparseMatrix:
        """Return a matrix that shares nothing with the one `given`, of which `counts` may be a copy already."""
        is_shared = _has_format(given, "csr") and np.may_share_memory(counts.data, given.data)
        out = np.empty_like(counts.data) if is_shared else counts.data
        columns = kernels.weigh(native_call(self.n_jobs), counts, self._steps(), out)
        starts = counts.indptr.copy()
        return canonical_csr(out[: len(columns)], columns.astype(starts.dtype, copy=False), starts, counts.shape[1])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_csr(counts: Matrix) -> SparseMatrix:
    return csr_from_dense(counts) if isinstance(counts, np.ndarray) else counts


def _has_format(X: Any, name: str) -> bool:
    return sparse.issparse(X) and getattr(X, "format", None) == name


def _column_lengths(X: MatrixLike) -> NDArray[np.int64] | None:
    """Return the document frequencies of a CSC matrix, unless it holds a zero or something to be refused."""
    if not _has_format(X, "csc") or 0 in X.shape:
        return None
    by_term = as_checked_csr(X.T, any_order=True)
    is_plain = by_term.data.all() and np.isfinite(by_term.data).all()
    return np.diff(by_term.indptr).astype(np.int64) if is_plain else None


class TfidfVectorizer(_Tfidf, CountVectorizer):
    """Turn documents into a sparse matrix of TF-IDF weights.

    It takes the parameters of `CountVectorizer` and those of `TfidfTransformer`, which describe
    them. `dtype` is numpy.float64 by default, and may be numpy.float32. For the textbook weighting,
    a document's length is the number of its terms, in the vocabulary or not.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term.
    fixed_vocabulary_ : bool
        Whether `vocabulary` was given.
    idf_ : ndarray of shape (n_features,)
        Each term's inverse document frequency, if `use_idf`.

    Examples
    --------
    >>> from brisklearn.feature_extraction.text import TfidfVectorizer
    >>> vectorizer = TfidfVectorizer()
    >>> vectorizer.fit_transform(["green tea", "black tea"]).toarray().round(2)
    array([[0.  , 0.81, 0.58],
           [0.81, 0.  , 0.58]])
    >>> vectorizer.get_feature_names_out()
    array(['black', 'green', 'tea'], dtype=object)
    """

    _rules: ClassVar[dict[str, Rule]] = CountVectorizer._rules | _WEIGHTING_RULES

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
        analyzer: str | Step = "word",
        stop_words: str | Iterable[str] | None = None,
        token_pattern: str | None = "auto",
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Mapping[Any, int] | Iterable[Any] | None = None,
        binary: bool = False,
        dtype: DTypeLike = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        weighting: str = "standard",
        cjk_bigrams: bool = False,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        super().__init__(
            input=input,
            encoding=encoding,
            decode_error=decode_error,
            strip_accents=strip_accents,
            lowercase=lowercase,
            preprocessor=preprocessor,
            tokenizer=tokenizer,
            analyzer=analyzer,
            stop_words=stop_words,
            token_pattern=token_pattern,
            ngram_range=ngram_range,
            max_df=max_df,
            min_df=min_df,
            max_features=max_features,
            vocabulary=vocabulary,
            binary=binary,
            dtype=dtype,
            cjk_bigrams=cjk_bigrams,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.norm = norm
        self.use_idf = use_idf
        self.smooth_idf = smooth_idf
        self.sublinear_tf = sublinear_tf
        self.weighting = weighting

    @property
    def _float_type(self) -> DTypeLike:
        return np.float32 if np.dtype(self.dtype) == np.float32 else np.float64

    def _number_of_terms(self) -> int | None:
        return len(self._vocabulary()) if "_terms" in vars(self) or self.vocabulary is not None else None

    def _learn_weights(self, frequencies: NDArray[np.int64], size: int) -> None:
        require_documents(size)
        if np.dtype(self.dtype) != self._float_type:
            warnings.warn(f"Weights are fractions, so dtype={np.dtype(self.dtype)} is taken as float64.", stacklevel=2)
        self._learn_idf(frequencies, size, self._float_type)

    def _assemble(self, call: core.Call, rows: kernels.Rows) -> SparseMatrix:
        weights = assemble(call, rows, len(self._terms), self._steps(self.binary), self._float_type)
        require_documents(weights.shape[0])
        return weights
