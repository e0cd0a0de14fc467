"""The shape of a part: its class, its constants, and the types of its other fields."""

from collections.abc import Iterator
from typing import NamedTuple

from tdsim.kernel.part import Mark, Part


class CannotCompileError(Exception):
    """The code uses something that only the interpreter can run."""


class Constant(NamedTuple):
    value: float


class Shape(NamedTuple):
    cls: type[Part]
    members: tuple[tuple[str, "Member"], ...]

    def classes(self) -> Iterator[type[Part]]:
        yield self.cls
        for _, member in self.members:
            if isinstance(member, Shape):
                yield from member.classes()


Member = Shape | Constant | str | type  # a text is the format of an array's items


def shape_of(part: Part) -> Shape:
    members: list[tuple[str, Member]] = []
    for name, (kind, mark) in part.fields.items():
        value = getattr(part, name)
        if kind is Part:
            members.append((name, shape_of(value)))
        elif kind is memoryview:
            members.append((name, value.format))
        elif mark is Mark.FIXED or (mark is Mark.FIXED_IF_ONE and value == 1):
            members.append((name, Constant(kind(value))))
        else:
            members.append((name, kind))
    return Shape(type(part), tuple(members))
