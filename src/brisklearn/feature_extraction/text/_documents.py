"""From the collections that users pass to a stream of documents, and what may be wrong with one."""

import math
import os
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from brisklearn.feature_extraction.text._folding import TOKEN_LISTS

# A column is turned into Python strings this many rows at a time.
_ROWS_A_SLICE = 4096

_PREPARED_TYPES = (str, *TOKEN_LISTS)
_DOCUMENT_TYPES = (bytes, *_PREPARED_TYPES)

_FOR_FILES = "To read files, set input='filename' and pass their paths, such as sorted(folder.glob('*.txt'))."


def require_collection(documents: Any) -> None:
    """Reject what can be iterated over, but not to give documents."""
    if isinstance(documents, os.PathLike):
        raise TypeError(f"Expected documents, but got the one path {os.fspath(documents)!r}. {_FOR_FILES}")
    if isinstance(documents, (str, bytes)) or sparse.issparse(documents):
        kind = "string" if isinstance(documents, str) else type(documents).__name__
        raise ValueError(f"Iterable over raw text documents expected, {kind} object received. Pass a list of them.")


def iterate(documents: Any, *, rows_are_documents: bool) -> Iterator[Any]:
    """Go through any iterable once. A table must have one column, unless a user's function takes its rows."""
    require_collection(documents)
    shape = getattr(documents, "shape", ())
    is_array = isinstance(documents, np.ndarray)
    if (is_array and len(shape) > 1 and not rows_are_documents) or (len(shape) == 2 and hasattr(documents, "columns")):
        if shape[1:] != (1,):
            raise ValueError(f"Expected one column of documents, but got a table of shape {shape}.")
        documents = np.asarray(documents).ravel() if is_array else documents[documents.columns[0]]
    # A pandas or Polars column gives its rows several times faster in bulk.
    if hasattr(documents, "to_list") and len(documents) <= _ROWS_A_SLICE:
        documents = documents.to_list()
    if not hasattr(documents, "to_list"):
        stream: Iterator[Any] = iter(documents)
        return stream
    rows = getattr(documents, "iloc", documents)
    return chain.from_iterable(rows[i : i + _ROWS_A_SLICE].to_list() for i in range(0, len(documents), _ROWS_A_SLICE))


def is_missing(value: object) -> bool:
    """Say whether a value is None, NaN or one of pandas' gaps."""
    if isinstance(value, (float, np.floating)):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def prepare(function: Callable[[Any], Any], document: Any, position: int) -> Any:
    """Turn a document into a string or a list of tokens with `function`, naming its position in any error."""
    if not isinstance(document, _DOCUMENT_TYPES) and is_missing(document):
        raise ValueError(
            f"The document at position {position} is {document}, which is an invalid document. "
            "Drop the missing documents, or replace them by empty strings."
        )
    try:
        prepared = function(document)
    except Exception as error:
        if isinstance(error, StopIteration):  # which would pass for the end of the corpus
            raise RuntimeError(f"StopIteration was raised on the document at position {position}.") from error
        error.add_note(f"It was raised on the document at position {position}.")
        raise
    if not isinstance(prepared, _PREPARED_TYPES):
        raise ValueError(
            f"The document at position {position} is of type {type(prepared).__name__}, "
            "but must be a string, bytes or a list of tokens."
            + (f" {_FOR_FILES}" if isinstance(prepared, os.PathLike) else "")
        )
    return prepared
