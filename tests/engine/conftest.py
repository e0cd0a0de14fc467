import importlib

import pytest

from tdsim.methods.catalogue import METHODS, SETTINGS


@pytest.fixture
def own_methods():
    """Forgets the methods and settings that a test defines."""
    importlib.import_module("tdtui.cli.trace")  # or its options would include them for ever
    before = dict(METHODS), dict(SETTINGS)
    yield
    for registry, content in zip((METHODS, SETTINGS), before, strict=True):
        registry.clear()
        registry.update(content)
