import importlib
import itertools
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Screens are compared in full colour, whatever terminal runs the tests.
os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
for name in ("NO_COLOR", "TDTUI_THEME"):
    os.environ.pop(name, None)

# As in the command itself: on a busy machine, BLAS threads wait on each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_serial_numbers = itertools.count()


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """So that no test sees the recovery copies of another, or of the user."""
    folder = tmp_path_factory.getbasetemp() / f"state-{next(_serial_numbers)}"
    monkeypatch.setenv("TDTUI_STATE", str(folder))
    return folder


@pytest.fixture
def own_methods():
    """Forgets the methods and settings that a test defines."""
    from tdsim.methods.catalogue import METHODS, SETTINGS  # not before BLAS has been set up

    importlib.import_module("tdtui.cli.trace")  # or its options would include them for ever
    before = dict(METHODS), dict(SETTINGS)
    yield
    for registry, content in zip((METHODS, SETTINGS), before, strict=True):
        registry.clear()
        registry.update(content)
