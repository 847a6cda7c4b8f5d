import pytest

from brisklearn import patch_sklearn


@pytest.fixture
def patched():
    with patch_sklearn():
        yield
