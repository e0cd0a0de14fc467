"""Copies of painted worlds that are in no file yet, in case the app ends without asking.

A copy is rewritten at every change, so it survives even a process that is killed outright. It is
an ordinary world file. Its owner holds a lock, which tells it from one that has been left behind.
"""

import contextlib
import json
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from tdsim.errors import InputError

if TYPE_CHECKING:
    from tdsim.worlds.description import GridDescription

ADVICE = "A world that you were painting was not saved. To get it back, run: tdtui edit"
MEANT_FOR = "# A recovery copy, meant for "  # the first line, which ends in a JSON string


def folder() -> Path:
    state = os.environ.get("TDTUI_STATE") or platformdirs.user_state_dir("tdtui")
    return Path(state) / "recovery"


class RecoveryCopy:
    def __init__(self, path: Path | None = None) -> None:
        from filelock import FileLock  # slow to import, and most runs paint nothing

        self.path = (
            path or folder() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.toml"
        )
        self._lock = FileLock(self.path.with_suffix(".lock"), timeout=0)

    def claim(self) -> bool:
        """Takes the lock. False if another running app has it."""
        with contextlib.suppress(OSError):  # this includes filelock's Timeout
            if not self._lock.is_locked:
                self._lock.acquire()
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()

    def write(self, described: "GridDescription", meant_for: str) -> None:
        """Raises OSError. The disk is not waited for, since this happens at every stroke."""
        from tdsim.worlds.formats.writer import to_toml

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.claim()
        partial = self.path.with_suffix(".part")
        text = f"{MEANT_FOR}{json.dumps(meant_for)}\n{to_toml(described)}"
        partial.write_text(text, encoding="utf-8")
        partial.replace(self.path)

    def read(self) -> tuple["GridDescription", str]:
        """The world, and the name under which it was to be saved. Raises InputError."""
        from tdsim.worlds.formats.files import read_description

        described = read_description(self.path)
        try:
            with self.path.open(encoding="utf-8") as file:
                return described, str(json.loads(file.readline().removeprefix(MEANT_FOR)))
        except (OSError, ValueError):
            raise InputError(f"{self.path} is not a recovery copy.") from None

    def delete(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink(missing_ok=True)
            self.release()
            self.path.with_suffix(".lock").unlink(missing_ok=True)


def abandoned_copies() -> list[RecoveryCopy]:
    """Those that no running app has, the newest first."""
    found = []
    with contextlib.suppress(OSError):
        for copy in map(RecoveryCopy, sorted(folder().glob("*.toml"), reverse=True)):
            if copy.claim():
                copy.release()
                found.append(copy)
    return found
