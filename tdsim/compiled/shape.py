"""The shape of a part: all that compiled code takes for granted, and where the rest is stored."""

import struct
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, get_args

import numpy as np

from tdsim.kernel.part import Part

SCALAR_CODES = {int: "q", bool: "q", float: "d"}  # every field fills one 8-byte slot


@dataclass(frozen=True)
class Constant:
    value: int | bool


@dataclass(frozen=True)
class Array:
    dtype: str


@dataclass(frozen=True)
class Shape:
    cls: type
    members: tuple[tuple[str, "Member"], ...]

    @property
    def slots(self) -> int:
        return sum(slots_of(member) for _, member in self.members)

    def slot(self, name: str) -> int:
        names = [member_name for member_name, _ in self.members]
        return sum(slots_of(member) for _, member in self.members[: names.index(name)])


Member = Shape | Constant | Array | type


def slots_of(member: Member) -> int:
    if isinstance(member, Shape):
        return member.slots
    return 0 if isinstance(member, Constant) else 1


def declared(part: Part) -> tuple[tuple[str, Any, bool], ...]:
    """Each field's name and type, and whether it is `Fixed`."""
    cls: type = type(part)
    return _declared(cls)


@cache
def _declared(cls: Any) -> tuple[tuple[str, Any, bool], ...]:
    return tuple((field.name, field.type, "fixed" in get_args(field.type)) for field in fields(cls))


@cache  # NumPy takes longer to name a type than the rest of a shape takes to build
def _array_of(code: str) -> Array:
    return Array(np.dtype(code).name)


def shape_of(part: Part) -> Shape:
    members: list[tuple[str, Member]] = []
    for name, annotation, fixed in declared(part):
        value = getattr(part, name)
        if fixed:
            members.append((name, Constant(value)))
        elif isinstance(value, Part):
            members.append((name, shape_of(value)))
        elif isinstance(value, memoryview):
            members.append((name, _array_of(value.format)))
        else:
            members.append((name, annotation))
    return Shape(type(part), tuple(members))


class Packed:
    """A part's fields laid out as slots, for compiled code to work on. Arrays go by address."""

    def __init__(self, part: Part) -> None:
        self._scalars: list[tuple[int, Part, str, type]] = []
        self._values: list[int | float] = []
        self._format = ""
        self._collect(part)
        self.buffer = bytearray(struct.pack(self._format, *self._values))

    def _collect(self, part: Part) -> None:
        for name, annotation, fixed in declared(part):
            value = getattr(part, name)
            if isinstance(value, Part):
                self._collect(value)
            elif isinstance(value, memoryview):
                self._values.append(np.asarray(value).__array_interface__["data"][0])
                self._format += "Q"
            elif not fixed:
                self._scalars.append((len(self._values), part, name, annotation))
                self._values.append(value)
                self._format += SCALAR_CODES[annotation]

    def write_back(self) -> None:
        values = struct.unpack(self._format, self.buffer)
        for slot, part, name, kind in self._scalars:
            setattr(part, name, kind(values[slot]))
