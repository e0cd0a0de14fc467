"""The shape of a part: all that compiled code takes for granted, and where the rest is stored."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import numpy as np

from tdsim.kernel.part import Part

SCALAR_CODES = {int: "q", bool: "q", float: "d"}  # every field fills one 8-byte slot


@dataclass(frozen=True)
class Constant:
    value: float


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


def members_of(part: Part) -> Iterator[tuple[str, Any, type, bool]]:
    """Each field's name, value and type, and whether it is a constant."""
    cls: type = type(part)
    for name, kind, mark in _declared(cls):
        value = getattr(part, name)
        yield name, value, kind, mark == "fixed" or (mark == "fixed if one" and value == 1)


@cache
def _declared(cls: Any) -> tuple[tuple[str, Any, Any], ...]:
    declared = []
    for field in fields(cls):
        marked = get_origin(field.type) is Annotated
        kind, mark = get_args(field.type) if marked else (field.type, None)
        declared.append((field.name, kind, mark))
    return tuple(declared)


@cache  # NumPy takes longer to name a type than the rest of a shape takes to build
def _array_of(code: str) -> Array:
    return Array(np.dtype(code).name)


def shape_of(part: Part) -> Shape:
    members: list[tuple[str, Member]] = []
    for name, value, kind, fixed in members_of(part):
        if fixed:
            members.append((name, Constant(kind(value))))
        elif isinstance(value, Part):
            members.append((name, shape_of(value)))
        elif isinstance(value, memoryview):
            members.append((name, _array_of(value.format)))
        else:
            members.append((name, kind))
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
        for name, value, kind, fixed in members_of(part):
            if isinstance(value, Part):
                self._collect(value)
            elif isinstance(value, memoryview):
                self._values.append(np.asarray(value).__array_interface__["data"][0])
                self._format += "Q"
            elif not fixed:
                self._scalars.append((len(self._values), part, name, kind))
                self._values.append(value)
                self._format += SCALAR_CODES[kind]

    def write_back(self) -> None:
        values = struct.unpack(self._format, self.buffer)
        for slot, part, name, kind in self._scalars:
            setattr(part, name, kind(values[slot]))
