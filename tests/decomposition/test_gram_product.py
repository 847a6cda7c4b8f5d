import numpy as np
import pytest
from scipy import sparse

from brisklearn._base.call import native_call
from brisklearn._base.validation import as_matrix
from brisklearn.decomposition._products import Centred
from tests.support import FORMS, assert_same_bits_on_any_threads


def product(X, mean):
    return Centred(native_call(None), as_matrix(X), mean).short_gram_times(np.sin(np.arange(min(X.shape))))


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(131, 19), (19, 131), (70, 70), (5, 1), (1, 5)])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_product_is_that_with_the_gram_matrix(shape, form, dtype):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=shape).astype(dtype)
    for mean in (None, rng.integers(3, size=shape[1]).astype(float)):
        A = X - (0 if mean is None else mean)
        gram = A @ A.T if shape[0] < shape[1] else A.T @ A
        np.testing.assert_allclose(product(form(X), mean), gram @ np.sin(np.arange(min(shape))), atol=1e-10)


@pytest.mark.parametrize("shape", [(2000, 200), (200, 2000)])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_threads_do_not_change_the_product(shape, layout):
    X = np.random.default_rng(0).normal(size=shape)
    assert_same_bits_on_any_threads(lambda: product(layout(X), X.mean(axis=0)))
