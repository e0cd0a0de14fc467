"""What passes between the server and a copy.

The server's messages are pickles. A copy's are bytes and JSON, because the server runs nothing
that a copy has made.
"""

import pickle
import struct
from enum import Enum, IntEnum, StrEnum, auto
from typing import BinaryIO, NamedTuple

from tdtui.classroom.terminal import Terminal

HEADER = struct.Struct("!BI")  # a message's kind, and the length of what follows


class SavedCopy(NamedTuple):
    """Where a copy starts or goes on from."""

    run: bytes = b""  # a saved run, if there is one
    place: bytes = b""  # a pickled `Place`, which only a copy opens

    @property
    def size(self) -> int:
        return len(self.run) + len(self.place)


class Standing(NamedTuple):
    """What a copy shows of its student's place in the class."""

    code: str = ""
    hand: bool = False
    offered: bool = False
    question: bool = False  # one is open, and the student has not answered it


class Notice(NamedTuple):
    text: str


class Save(Enum):
    NOW = auto()


# First a saved copy and a terminal, and then any of the others. A string is keys.
ToCopy = SavedCopy | Terminal | Standing | Notice | Save | str


class FromCopy(IntEnum):
    OUTPUT = 1  # for the student's terminal
    STATUS = 2  # a `Status`, as JSON
    PLACE = 3  # the two halves of a saved copy, in this order
    RUN = 4
    REQUEST = 5


class Status(NamedTuple):
    where: str = ""
    hints: tuple[tuple[str, str], ...] = ()
    field: str = ""
    choices: tuple[str, ...] = ()


class Request(StrEnum):
    """What a student can ask of the class, in a copy or while watching. Each has its key."""

    COPY = "c"
    NEW_COPY = "n"
    BACK = "b"
    HAND = "h"
    OFFER = "o"
    TAKE_HOME = "S"
    LEAVE = "q"


class Ending(IntEnum):
    """A copy's exit status."""

    LEFT = 0
    FAILED = 1
    OUT_OF_MEMORY = 3


def framed(kind: int, content: bytes) -> bytes:
    return HEADER.pack(kind, len(content)) + content


def packed(message: ToCopy) -> bytes:
    return framed(0, pickle.dumps(message))


def read_from_server(stream: BinaryIO) -> ToCopy:
    """Raises EOFError when the server has gone. Nothing else writes to this stream."""
    header = stream.read(HEADER.size)
    if len(header) < HEADER.size:
        raise EOFError
    message: ToCopy = pickle.loads(stream.read(HEADER.unpack(header)[1]))
    return message
