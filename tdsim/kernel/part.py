"""`Part`, the base of every class that runs both interpreted and compiled.

A part declares its fields as a dataclass does. Each is an `int`, a `float`, a `bool`, a flat array
or another part. Its methods use numbers, tuples, loops over `range`, `math` and other parts.

A field with no mark is memory. Copying, rewinding, saving and restarting all walk that memory.
"""

import inspect
import sys
from enum import Enum, auto
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    NamedTuple,
    Self,
    TypeAlias,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
)

import numpy as np
from numpy.typing import ArrayLike

NONE = -1  # no state, action or time


class Mark(Enum):
    FIXED = auto()
    FIXED_IF_ONE = auto()
    UNCHANGING = auto()
    SCRATCH = auto()
    PER_ENTRY = auto()


T = TypeVar("T")
Fixed: TypeAlias = Annotated[T, Mark.FIXED]  # built into machine code, so off costs nothing
FixedIfOne: TypeAlias = Annotated[T, Mark.FIXED_IF_ONE]  # multiplying by 1 is then free
Unchanging: TypeAlias = Annotated[T, Mark.UNCHANGING]  # set when the part is made
Scratch: TypeAlias = Annotated[T, Mark.SCRATCH]  # each step writes it before it reads it

# Memoryviews, because indexing one gives a plain Python number several times faster than NumPy.
if TYPE_CHECKING:
    Floats: TypeAlias = memoryview[float]
    Ints: TypeAlias = memoryview[int]
else:
    Floats = Ints = memoryview
PerEntry: TypeAlias = Annotated[Floats, Mark.PER_ENTRY]  # a number beside each estimate, from 0


class Field(NamedTuple):
    kind: type  # bool, int, float, memoryview or Part
    mark: Mark | None


def _field(owner: type, name: str, annotation: Any) -> Field | None:
    if isinstance(annotation, str):
        annotation = eval(annotation, vars(sys.modules[owner.__module__]))
    if ClassVar in (annotation, get_origin(annotation)):
        return None
    kind, mark = get_args(annotation) if get_origin(annotation) is Annotated else (annotation, None)
    if kind in (bool, int, float, memoryview):
        return Field(kind, mark)
    if isinstance(kind, type) and issubclass(kind, Part):
        return Field(Part, mark)
    raise TypeError(
        f"{owner.__name__}.{name} must be a bool, an int, a float or a PerEntry, so that it can "
        "be rewound, saved and compiled."
    )


@dataclass_transform(kw_only_default=True, eq_default=False)
class Part:
    fields: ClassVar[dict[str, Field]] = {}
    memory_fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        own = {n: _field(cls, n, each) for n, each in inspect.get_annotations(cls).items()}
        inherited = [getattr(base, "fields", {}) for base in reversed(cls.__bases__)]
        cls.fields = {n: f for fields in (*inherited, own) for n, f in fields.items() if f}
        kept = (None, Mark.PER_ENTRY)
        cls.memory_fields = tuple(name for name, (_, mark) in cls.fields.items() if mark in kept)

    def __init__(self, **values: Any) -> None:
        for name in self.fields:
            setattr(self, name, values.pop(name) if name in values else getattr(self, name))
        if values:
            raise TypeError(f"{type(self).__name__} has no field {next(iter(values))}.")

    def copy(self) -> Self:
        """An independent part in the same state. Read-only arrays are shared."""
        twin = object.__new__(type(self))
        for name, (kind, _) in self.fields.items():
            value = getattr(self, name)
            if kind is Part:
                value = value.copy()
            elif kind is memoryview and not value.readonly:
                value = np.array(value).data
            setattr(twin, name, value)
        return twin


def copy_into(target: Part, source: Part) -> None:
    """Give `target` the memory of `source`, a part of the same shape."""
    for name in target.memory_fields:
        kind, value = target.fields[name].kind, getattr(source, name)
        if kind is Part:
            copy_into(getattr(target, name), value)
        elif kind is memoryview:
            np.copyto(np.asarray(getattr(target, name)), value)
        else:
            setattr(target, name, value)


def rarely(condition: bool) -> bool:
    """The condition, unchanged. It tells the compiler which way a branch usually goes."""
    return condition


def high_bits(number: int, dropped: int) -> int:
    """What an unsigned 64-bit register holds of this number, less its lowest bits."""
    return (number & 0xFFFF_FFFF_FFFF_FFFF) >> dropped


def floats(size: int) -> Floats:
    return memoryview(np.zeros(max(size, 1)).data).cast("B").cast("d")


def ints(size: int) -> Ints:
    return memoryview(np.zeros(max(size, 1), np.int64).data).cast("B").cast("q")


def shared(values: ArrayLike) -> Any:
    """A flat read-only view."""
    return np.ascontiguousarray(values).reshape(-1).data.toreadonly()
