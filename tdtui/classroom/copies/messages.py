"""What passes between the hall and an own copy. Terminal output is all that comes back."""

import pickle
import struct
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import BinaryIO, NamedTuple

from tdsim.model.world import World
from tdtui.classroom.terminal import Terminal
from tdtui.lessons import Lesson, lesson_names
from tdtui.simulator.frame import View

_LENGTH = struct.Struct("!Q")


class Snapshot(NamedTuple):
    """Where a copy starts. With neither a run nor a lesson, that is the picker."""

    run: bytes | None = None
    view: View | None = None
    speed: int | None = None
    lesson: Lesson | str | None = None  # a built-in one goes by its name


def _given(world: World) -> World:
    return world


def for_a_copy(lesson: Lesson) -> Lesson | str:
    """A copy may not read the instructor's files, so such a lesson travels with its worlds."""
    if lesson.name in lesson_names():
        return lesson.name
    scenes = (replace(scene, world=partial(_given, scene.world())) for scene in lesson.scenes)
    return replace(lesson, scenes=tuple(scenes))


class Ending(IntEnum):
    """A copy's exit status."""

    LEFT = 0
    FAILED = 1
    OUT_OF_MEMORY = 3


# First a snapshot and a terminal; then keys, and the terminal again whenever it is resized.
Order = Snapshot | Terminal | str


def packed(order: Order) -> bytes:
    content = pickle.dumps(order)
    return _LENGTH.pack(len(content)) + content


def read_order(stream: BinaryIO) -> Order:
    """Raises EOFError when the hall has gone. Only the hall writes to this stream."""
    header = stream.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        raise EOFError
    order: Order = pickle.loads(stream.read(*_LENGTH.unpack(header)))
    return order
