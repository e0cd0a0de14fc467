"""The file behind the editor: what to open, and what saving over it would lose."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from tdsim.errors import InputError
from tdsim.files import write_file
from tdsim.worlds import checks
from tdsim.worlds.description import GridDescription, describe
from tdsim.worlds.formats.files import read_description
from tdsim.worlds.formats.writer import to_toml
from tdsim.worlds.limits import MAX_FILE_BYTES
from tdsim.worlds.loading import load_world, world_names
from tdsim.worlds.options import GYM_PREFIX
from tdtui.editor.changes import new_world

# Strings are matched so as to be passed over: inside a map, # is a wall.
_STRING_OR_COMMENT = re.compile(
    rb'"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\'|(#)', re.S
)


def has_comments(toml: bytes) -> bool:
    return any(match[1] for match in _STRING_OR_COMMENT.finditer(toml))


def _content(path: Path) -> bytes | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return None


@dataclass
class WorldFile:
    suggestion: str  # the name to offer when one is asked for
    path: Path | None = None  # where saving goes without asking; always TOML
    content: bytes | None = None  # as it was last read or written

    def loss(self) -> str | None:
        """What would be lost by saving to `path` now."""
        if self.path is None or not os.path.lexists(self.path):
            return None
        if self.content is None or _content(self.path) != self.content:
            return f"{self.path} has been changed by another program. Saving undoes that."
        if has_comments(self.content):
            return f"{self.path} has comments. Saving writes it afresh, without them."
        return None

    def write(self, described: GridDescription, path: Path, overwrite: bool) -> None:
        if path.suffix.lower() != ".toml":
            raise InputError(f"A world is saved as TOML, so {path} must end in .toml.")
        content = to_toml(described).encode()
        write_file(path, content, overwrite=overwrite)
        self.suggestion, self.path, self.content = str(path), path, content


def unnamed_file(title: str) -> WorldFile:
    stem = re.sub(r"\W+", "-", title.lower()).strip("-")[:40]
    return WorldFile(f"{stem or 'world'}.toml")


def open_for_editing(
    name: str | None, dialect: str | None = None, symbols: str | None = None
) -> tuple[GridDescription, WorldFile]:
    """A built-in grid, gym:ID, or a file. A file that does not exist yet is a new world."""
    key = (name or "").strip().lower()
    if name and (key in world_names() or key.startswith(GYM_PREFIX)):
        return describe(load_world(name, dialect=dialect, symbols=symbols)), unnamed_file(
            f"my {key}"
        )
    path = Path(os.path.expanduser(checks.text("The path", name or "")))  # noqa: PTH111 (never raises)
    if name and path.name and not path.suffix and not os.path.lexists(path):
        path = path.with_name(f"{path.name}.toml")
    if name and os.path.lexists(path):
        content, described = _content(path), read_description(path, dialect, symbols)
    elif dialect is not None or symbols is not None:
        raise InputError("--dialect and --symbols apply only to a map in a file that exists.")
    elif not name:
        return new_world(), unnamed_file("")
    elif not os.path.isdir(path.parent):  # noqa: PTH112 (Path's raises on a long name)
        raise InputError(f"There is no folder {path.parent}.")
    else:
        note = f"There is no file {path} yet, so this is a new world."
        content, described = None, replace(new_world(path.stem), notes=(note,))
    if path.suffix.lower() == ".toml":
        return described, WorldFile(str(path), path, content)
    return described, WorldFile(str(path.with_suffix(".toml")))
