"""Training sets drawn with replacement, each tested on the rows that it missed."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import indexable
from sklearn.utils.validation import check_array, column_or_1d

from brisklearn._base.parameters import RANDOM_STATE, integer
from brisklearn._base.seeds import draw_seed
from brisklearn._base.types import IndexArray, MatrixLike, RandomStateLike


class Bootstrap(BaseCrossValidator):
    """A splitter that trains on n rows drawn with replacement, and tests on the out-of-bag rows.

    Parameters
    ----------
    n_splits : int, default=100
        The number of draws. One that leaves no row out is drawn again.
    random_state : int, random generator or None, default=None
        An int gives the same splits on every call.

    Examples
    --------
    >>> train, test = next(Bootstrap(random_state=0).split(range(6)))
    >>> len(train), sorted({*train.tolist(), *test.tolist()})
    (6, [0, 1, 2, 3, 4, 5])
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 100, *, random_state: RandomStateLike = None) -> None:
        integer(1).check("n_splits", n_splits, "Bootstrap")
        RANDOM_STATE.check("random_state", random_state, "Bootstrap")
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: MatrixLike = None, y: object = None, groups: object = None) -> int:
        """Return the number of draws."""
        return self.n_splits

    def split(
        self, X: MatrixLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[IndexArray, IndexArray]]:
        """Yield training and test positions. Given `groups`, whole groups are drawn in place of rows."""
        X, y, groups = indexable(X, y, groups)
        rows = np.arange(_count_rows(X))
        units = rows if groups is None else _number_groups(groups)
        n_units = units.max(initial=-1) + 1
        if n_units < 2:
            raise ValueError(f"Bootstrap needs at least 2 {'rows' if groups is None else 'groups'}. Got {n_units}.")

        rng = np.random.default_rng(draw_seed(self.random_state))
        for _ in range(self.n_splits):
            draws = np.ones(n_units, np.intp)
            while draws.all():
                draws = np.bincount(rng.integers(n_units, size=n_units), minlength=n_units)
            yield rows.repeat(draws[units]), rows[draws[units] == 0]


def _count_rows(X: MatrixLike) -> int:
    """Return the length of a list, array, frame or sparse matrix."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def _number_groups(groups: ArrayLike) -> IndexArray:
    names = column_or_1d(check_array(groups, input_name="groups", ensure_2d=False, dtype=None))
    return np.unique(names, return_inverse=True)[1]
