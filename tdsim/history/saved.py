"""Saved runs. This is a stored format, described in docs/saved-runs.md.

A file is a NumPy .npz archive of plain arrays, one of which holds a JSON header. Nothing in it is
run or trusted.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tdsim.errors import InputError, TdsimError
from tdsim.history.checks import check_state, require
from tdsim.history.curve import EDGES, Mark
from tdsim.history.timeline import RECENT, Assignment, Change, Checkpoint, Timeline
from tdsim.kernel.score import COLUMNS
from tdsim.model.world import World
from tdsim.parsing import number
from tdsim.records import Episode
from tdsim.runtime.settings import Settings, resolve
from tdsim.runtime.state import State
from tdsim.simulation import Simulation
from tdsim.worlds.formats.storage import world_from_stored, world_to_arrays

KIND, VERSION = "tdtui run", 1
LARGEST_FILE = 2**30  # bytes, unpacked
Json = dict[str, Any]


class NewerFileError(InputError):
    pass


class _Writer:
    def __init__(self) -> None:
        self.arrays: State = {}
        self.worlds: dict[World, Json] = {}

    def add(self, prefix: str, arrays: State) -> None:
        self.arrays |= {f"{prefix}.{name}": array for name, array in arrays.items()}

    def setup(self, world: World, settings: Settings) -> Json:
        if world not in self.worlds:
            self.worlds[world], arrays = world_to_arrays(world)
            self.add(f"world{len(self.worlds) - 1}", arrays)
        index = list(self.worlds).index(world)
        return {"world": index, "given": dict(settings.given), "settings": settings.spelled_out()}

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
        past = sorted(step for step in timeline.events if step <= timeline.steps)
        return {
            "origin": self.setup(*timeline.origin),
            "points": points,
            "events": [self.event(step, event) for step in past for event in timeline.events[step]],
            "manual": sorted(timeline.manual.items()),
        }


def to_bytes(timelines: Sequence[Timeline], extra: Mapping[str, Any]) -> bytes:
    writer = _Writer()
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
            full, brief = resolve(world, stored["settings"]), resolve(world, stored["given"])
            self._setups[key] = world, brief if brief == full else full
        return self._setups[key]

    def event(self, stored: Json) -> Change | Assignment:
        if "assign" not in stored:
            return Change(*self.setup(stored), int(stored["episodes"]))
        state, action, value = stored["assign"]
        return Assignment(str(state), action and str(action), number("A value", value, -1e12, 1e12))

    def point(self, stored: Json, prefix: str) -> Checkpoint:
        (world, settings), state = self.setup(stored), self.under(prefix)
        partial = state.pop("partial").astype(float).reshape(COLUMNS)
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
        choices: dict[str, Any] = dict(settings.given)
        timeline = Timeline(Simulation(world, **choices))
        for event in stored["events"]:
            timeline.events.setdefault(int(event["step"]), []).append(self.event(event))
        timeline.manual = {int(step): str(action) for step, action in stored["manual"]}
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
