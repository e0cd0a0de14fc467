"""`Part`, the base of every class that runs both interpreted and compiled.

A part is a dataclass whose fields are `int`, `float`, `bool`, flat arrays or other parts. Its
methods use numbers, loops, `math` and other parts' methods, and allocate nothing. Class attributes
and `Fixed` fields become constants in compiled code, so a feature that is off costs nothing.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike

T = TypeVar("T")
Fixed: TypeAlias = Annotated[T, "fixed"]
FixedIfOne: TypeAlias = Annotated[T, "fixed if one"]  # multiplying by it is then free

# Memoryviews, because indexing one gives a plain Python number several times faster than NumPy.
if TYPE_CHECKING:
    Floats: TypeAlias = memoryview[float]
    Ints: TypeAlias = memoryview[int]
else:
    Floats = Ints = memoryview

NONE = -1  # no state, action or time


def rarely(condition: bool) -> bool:
    """The condition, unchanged. It tells the compiler which way a branch usually goes."""
    return condition


def floats(size: int) -> Floats:
    return memoryview(np.zeros(size).data).cast("B").cast("d")


def ints(size: int) -> Ints:
    return memoryview(np.zeros(size, np.int64).data).cast("B").cast("q")


def shared(values: ArrayLike) -> Any:
    """A flat read-only view. Copies of a part share it, and saved states leave it out."""
    return np.ascontiguousarray(values).reshape(-1).data.toreadonly()


@dataclass_transform(kw_only_default=True, eq_default=False)
class Part:
    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, eq=False, repr=False)

    def copy(self) -> Self:
        """An independent part in the same state."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, Part):
                setattr(twin, name, value.copy())
            elif isinstance(value, memoryview) and not value.readonly:
                setattr(twin, name, np.array(value).data)
        return twin

    def leaves(self, prefix: str = "") -> Iterator[tuple[str, "Part", str]]:
        """The dotted path, owner and name of every number and array in this part and below."""
        for name, value in vars(self).items():
            if isinstance(value, Part):
                yield from value.leaves(f"{prefix}{name}.")
            else:
                yield prefix + name, self, name
