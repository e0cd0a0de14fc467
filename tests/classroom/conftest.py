import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from tests.classroom.support import Class, eventually


def _require_ssh() -> None:
    if shutil.which("ssh") is None:
        pytest.skip("needs the OpenSSH client")


@pytest.fixture
def open_class(tmp_path: Path) -> Iterator[Callable[..., Class]]:
    """For a test that needs a server to itself."""
    _require_ssh()
    opened: list[Class] = []

    def start(*words: str, **options: Any) -> Class:
        opened.append(Class(tmp_path, *words, **options))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture(scope="package")
def _paused(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Class]:
    _require_ssh()
    words = ("windy", "--speed", "0", "--web-port", "0")
    room = Class(tmp_path_factory.mktemp("paused"), *words)
    yield room
    room.close()


@pytest.fixture
def room(_paused: Class) -> Iterator[Class]:
    """A shared headless class, paused at step 0. No test may leave a process or a fault in it."""
    yield _paused
    _paused.close_windows()
    eventually(lambda: not _paused.copies)
    assert _paused.process.poll() is None
    assert "fault" not in _paused.log and "Traceback" not in _paused.log


@pytest.fixture(scope="package")
def _taught(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Class]:
    _require_ssh()
    room = Class(tmp_path_factory.mktemp("taught"), "windy", "--web-port", "0", stage=(100, 30))
    yield room
    room.close()


@pytest.fixture
def taught(_taught: Class) -> Iterator[Class]:
    """A shared class with an instructor's terminal, at step 0 and with nobody in it."""
    _taught.stage.press("0", r"(?s)step 0 .* 0 watching +g")
    yield _taught
    _taught.close_windows()
