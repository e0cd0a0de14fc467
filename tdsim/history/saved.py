"""Saved runs. This is a stored format, described in docs/saved-runs.md.

A file is a NumPy .npz archive of plain arrays, one of which holds a JSON header. Nothing in it is
run or trusted.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from tdsim.errors import InputError, TdsimError
from tdsim.history import migrations
from tdsim.history.checks import check_state
from tdsim.history.curve import EDGES, Mark
from tdsim.history.timeline import RECENT, Assignment, Change, Checkpoint, Timeline
from tdsim.kernel.score import COLUMNS
from tdsim.methods.memory import State, require
from tdsim.model.world import World
from tdsim.parsing import number
from tdsim.records import Episode
from tdsim.runner import Runner
from tdsim.runtime.settings import resolve
from tdsim.settings.data import Data
from tdsim.settings.values import Settings
from tdsim.worlds.formats.storage import world_from_stored, world_to_arrays

KIND, VERSION = "tdtui run", 2
LARGEST_FILE = 2**30  # bytes, unpacked
Json = dict[str, Any]


class NewerFileError(InputError):
    pass


def without_paths(world: World) -> World:
    return replace(world, name=PureWindowsPath(world.name).name, notes=())


class _Writer:
    def __init__(self, private_paths: bool) -> None:
        self.private_paths = private_paths
        self.arrays: State = {}
        self.worlds: dict[World, Json] = {}
        self.data: list[Data] = []

    def add(self, prefix: str, arrays: State) -> None:
        self.arrays |= {f"{prefix}.{name}": array for name, array in arrays.items()}

    def setup(self, world: World, settings: Settings) -> Json:
        if world not in self.worlds:
            stored = without_paths(world) if self.private_paths else world
            self.worlds[world], arrays = world_to_arrays(stored)
            self.add(f"world{len(self.worlds) - 1}", arrays)
        index = list(self.worlds).index(world)
        given, full = (
            {name: self.setting(text) for name, text in each.items()}
            for each in (settings.given, settings.spelled_out())
        )
        return {"world": index, "given": given, "settings": full}

    def setting(self, text: str) -> str | Json:
        if not isinstance(text, Data):
            return text
        if text not in self.data:
            self.add(f"data{len(self.data)}", dict(text.arrays))
            self.data.append(text)
        source = PureWindowsPath(text).name if self.private_paths else text[:]
        return {"data": self.data.index(text), "source": source}

    def event(self, step: int, event: Change | Assignment) -> Json:
        if isinstance(event, Assignment):
            return {"step": step, "assign": list(event)}
        return {"step": step, "episodes": event.episodes} | self.setup(event.world, event.settings)

    def learner(self, timeline: Timeline, prefix: str) -> Json:
        # The state a little earlier brings back the trail and the last update.
        earlier, present = timeline.latest_checkpoints()
        points = []
        for index, point in enumerate((timeline.checkpoints[0], earlier, present)):
            self.add(f"{prefix}.point{index}", point.state | {"partial": point.mark.partial})
            last = point.mark.last
            points.append(self.setup(point.world, point.settings) | {"last": last and list(last)})
        self.add(prefix, {"curve": timeline.curve.sums[: timeline.curve.finished_buckets]})
        # Changes that have been rewound past are kept too. One may hold the only copy of a world.
        events = sorted(timeline.events.items())
        return {
            "origin": self.setup(*timeline.origin),
            "points": points,
            "events": [self.event(step, event) for step, each in events for event in each],
            "manual": sorted(timeline.manual.items()),
            "drawn_ahead": sorted(timeline.drawn_ahead.items()),
        }


def to_bytes(
    timelines: Sequence[Timeline], extra: Mapping[str, Any], *, private_paths: bool = False
) -> bytes:
    """With `private_paths`, the file says nothing of the folders on this computer."""
    writer = _Writer(private_paths)
    learners = [writer.learner(each, f"learner{index}") for index, each in enumerate(timelines)]
    header = {"kind": KIND, "version": VERSION, "extra": extra, "learners": learners}
    text = json.dumps(header | {"worlds": list(writer.worlds.values())})
    arrays: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **writer.arrays}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


class _Reader:
    def __init__(self, header: Json, arrays: State) -> None:
        self.arrays, self._setups = arrays, dict[str, tuple[World, Settings]]()
        self.version = header["version"]
        stored = enumerate(header["worlds"])
        self.worlds = [world_from_stored(each, self.under(f"world{i}")) for i, each in stored]

    def under(self, prefix: str) -> State:
        chosen = (name for name in self.arrays if name.rpartition(".")[0] == prefix)
        return {name.rpartition(".")[2]: self.arrays[name] for name in chosen}

    def setup(self, stored: Json) -> tuple[World, Settings]:
        key = json.dumps([stored["world"], stored["given"], stored["settings"]])
        if key not in self._setups:
            world = self.worlds[stored["world"]]
            # Every setting is spelled out, so that a later change of defaults changes nothing.
            full, brief = (
                resolve(world, {name: self.setting(value) for name, value in stored[part].items()})
                for part in ("settings", "given")
            )
            self._setups[key] = world, brief if brief == full else full
        return self._setups[key]

    def setting(self, stored: str | Json) -> str:
        if isinstance(stored, dict):
            return Data(str(stored["source"]), self.under(f"data{int(stored['data'])}"))
        return stored

    def event(self, stored: Json) -> Change | Assignment:
        if "assign" not in stored:
            return Change(*self.setup(stored), int(stored["episodes"]))
        state, action, value = stored["assign"]
        return Assignment(str(state), action and str(action), number("A value", value, -1e12, 1e12))

    def point(self, stored: Json, prefix: str) -> Checkpoint:
        (world, settings), state = self.setup(stored), self.under(prefix)
        partial = state.pop("partial").astype(float).reshape(COLUMNS)
        if self.version == 1:
            state = migrations.state_from_format_1(state, world, settings)
        check_state(state, world, settings)
        last = None
        if stored["last"]:
            count, length, reward, return_, rmse, cut = map(float, stored["last"])
            last = Episode(int(count), int(length), reward, return_, rmse, bool(cut))
        mark = Mark(int(state["episodes"]), partial, last)
        require((last is None) == (mark.episodes == 0), "the last episode")
        return Checkpoint(int(state["steps"]), world, settings, state, mark)

    def learner(self, stored: Json, prefix: str) -> Timeline:
        world, settings = self.setup(stored["origin"])
        given: dict[str, Any] = dict(settings.given)
        timeline = Timeline(Runner(world, **given))
        for event in stored["events"]:
            timeline.events.setdefault(int(event["step"]), []).append(self.event(event))
        timeline.manual = {int(step): str(action) for step, action in stored["manual"]}
        if self.version == 1:
            ahead = migrations.drawn_ahead_in_format_1(timeline.manual, timeline.events, world)
        else:
            ahead = {int(step): str(action) for step, action in stored["drawn_ahead"]}
        timeline.drawn_ahead = ahead
        first, earlier, present = (
            self.point(each, f"{prefix}.point{index}")
            for index, each in enumerate(stored["points"])
        )
        require(first.steps == 0 <= present.steps - earlier.steps <= RECENT, "the order of states")
        curve = self.arrays[f"{prefix}.curve"]
        require(
            curve.shape == (np.searchsorted(EDGES[1:], present.mark.episodes, "right"), COLUMNS),
            "the curve",
        )
        timeline.curve.sums[: len(curve)] = curve
        timeline.resume(first, earlier, present)
        return timeline


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE or not path.is_file():
            raise InputError(f"{path} is not a saved run.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def from_bytes(content: bytes, name: str) -> tuple[list[Timeline], Json]:
    """The learners, and whatever `extra` was saved with them."""
    if not content:
        raise InputError(f"{name} is empty.")
    if not content.startswith(b"PK"):
        raise InputError(f"{name} is not a saved run. To open a world file: tdtui {name}")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require(
                sum(entry.file_size for entry in archive.infolist()) <= LARGEST_FILE, "its size"
            )
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            arrays = {key: np.asarray(archive[key]) for key in archive.files}
        header = json.loads(arrays["header"].tobytes())
        require(header["kind"] == KIND, "its kind")
        if header["version"] > VERSION:
            raise NewerFileError(
                f"{name} was saved by a newer tdtui (format {int(header['version'])}; this one "
                f"reads up to {VERSION}). Upgrade tdtui to open it."
            )
        reader, learners = _Reader(header, arrays), header["learners"]
        require(len(learners) in (1, 2), "the number of learners")
        timelines = [reader.learner(each, f"learner{i}") for i, each in enumerate(learners)]
        return timelines, dict(header["extra"])
    except NewerFileError:
        raise
    except TdsimError as error:
        raise InputError(f"{name} is damaged. {error}") from None
    except (
        ArithmeticError, AttributeError, EOFError, LookupError, MemoryError, OSError, RuntimeError,
        TypeError, ValueError, zipfile.BadZipFile, zlib.error,
    ):  # fmt: skip
        raise InputError(f"{name} is damaged, or is not a saved run.") from None
