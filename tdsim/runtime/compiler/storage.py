"""Where compiled code keeps things: the fields of parts, their arrays, and local variables.

The caller passes one block of 8-byte slots. A field is read from its slot when the code is entered
and written back when it is left. In between it is a local variable, which LLVM keeps in a register.
"""

from typing import Any, NamedTuple

from llvmlite import ir

from tdsim.kernel.part import Mark
from tdsim.runtime.compiler.arithmetic import (
    FLOAT,
    INT,
    TYPES,
    Arithmetic,
    is_number,
    kind_of,
    widest,
)
from tdsim.runtime.compiler.shape import CannotCompileError, Shape

ENTRY_POINT = "advance"
ITEMS = {"d": FLOAT, "q": INT, "l": INT, "i": ir.IntType(32), "B": ir.IntType(8)}
Path = tuple[str, ...]  # the names that lead from the outermost part to a field


class Reference(NamedTuple):
    """A part. Which one it is, is always known while translating."""

    shape: Shape
    path: Path


class Array(NamedTuple):
    address: Any
    length: Any
    item: Any


class Range(NamedTuple):
    start: Any
    stop: Any
    step: int


class Slot(NamedTuple):
    path: Path
    kind: type  # an array takes two: its address, and then its length


class TooNarrowError(Exception):
    """A variable that began as a whole number was given a float, so translation starts again."""


class Storage:
    def __init__(self, kinds: dict[object, type]) -> None:
        self.module = ir.Module()
        function = ir.Function(self.module, ir.FunctionType(INT, [INT.as_pointer()]), ENTRY_POINT)
        self.entry = ir.IRBuilder(function.append_basic_block())
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.numbers, self._entry_numbers = Arithmetic(self.builder), Arithmetic(self.entry)
        self.kinds = kinds  # of the variables that have proved too narrow
        self.slots: list[Slot] = []
        self._first_block, self._slots_used = self.builder.block, 0
        self._fields: dict[Path, Any] = {}
        self._written: dict[Path, Any] = {}
        self._addresses: dict[Path, Any] = {}
        self._exit = ir.IRBuilder(function.append_basic_block())
        self._status = self._exit.phi(INT)

    def _next_slot(self, stored: Any) -> Any:
        address = self.entry.gep(self.entry.function.args[0], [INT(self._slots_used)])
        self._slots_used += 1
        return self.entry.bitcast(address, stored.as_pointer())

    def array(self, path: Path, item_format: str) -> Array:
        if path not in self._fields:
            self.slots.append(Slot(path, memoryview))
            item = ITEMS[item_format]
            address = self.entry.load(self._next_slot(item.as_pointer()))
            self._fields[path] = Array(address, self.entry.load(self._next_slot(INT)), item)
        array: Array = self._fields[path]
        return array

    def _field(self, part: Reference, name: str, kind: type) -> Any:
        path = (*part.path, name)
        if path not in self._fields:
            self._fields[path], value = self.entry.alloca(TYPES[kind]), 0
            if part.shape.cls.fields[name].mark is not Mark.SCRATCH:  # scratch needs no slot
                self.slots.append(Slot(path, kind))
                self._addresses[path] = self._next_slot(FLOAT if kind is float else INT)
                value = self.entry.load(self._addresses[path])
            self.entry.store(self._entry_numbers.convert(value, kind), self._fields[path])
        return self._fields[path]

    def read(self, part: Reference, name: str, kind: type) -> Any:
        return self.builder.load(self._field(part, name, kind))

    def write(self, part: Reference, name: str, kind: type, value: Any) -> None:
        if widest(kind, kind_of(value)) is not kind:
            raise CannotCompileError(f"{name} is declared {kind.__name__}, and cannot hold this")
        field = self._field(part, name, kind)
        self.builder.store(self.numbers.convert(value, kind), field)
        if (path := (*part.path, name)) in self._addresses:
            self._written[path] = field

    def leave(self, status: int) -> None:
        self._status.add_incoming(INT(status), self.builder.block)
        self.builder.branch(self._exit.block)

    def finish(self) -> str:
        self.entry.branch(self._first_block)
        numbers = Arithmetic(self._exit)
        for path, field in self._written.items():
            value = self._exit.load(field)
            self._exit.store(numbers.alike(value)[0], self._addresses[path])
        self._exit.ret(self._status)
        return str(self.module)


class Variable:
    """A place that different paths through the code can leave different values in."""

    def __init__(self, storage: Storage, name: object) -> None:
        self._storage, self._name = storage, name
        self._kind: type | None = None
        self._content: Any = None

    def set(self, value: Any) -> None:
        storage = self._storage
        if is_number(value) and self._kind in (None, *TYPES):
            kind = widest(kind_of(value), storage.kinds.get(self._name, self._kind or bool))
            if self._kind is None:
                self._kind, self._content = kind, storage.entry.alloca(TYPES[kind])
            elif kind is not self._kind:
                storage.kinds[self._name] = kind
                raise TooNarrowError
            storage.builder.store(storage.numbers.convert(value, kind), self._content)
        elif type(value) is tuple and self._kind in (None, tuple):
            if self._kind is None:
                items = [Variable(storage, (self._name, index)) for index in range(len(value))]
                self._kind, self._content = tuple, items
            for variable, item in zip(self._content, value, strict=True):
                variable.set(item)
        elif isinstance(value, Range) and self._kind in (None, Range):
            if self._kind is None:
                self._kind, self._content = Range, (Variable(storage, (self._name, 0)), value.step)
            if value.step != self._content[1]:
                raise CannotCompileError("the ranges that a name holds must have one step")
            self._content[0].set((value.start, value.stop))
        elif self._kind is None:
            self._kind, self._content = object, value
        elif self._kind is not object or self._content != value:
            raise CannotCompileError("a name must hold numbers, or else always the same thing")

    def get(self) -> Any:
        if self._kind is Range:
            return Range._make([*self._content[0].get(), self._content[1]])
        if self._kind is tuple:
            return tuple(variable.get() for variable in self._content)
        return self._storage.builder.load(self._content) if self._kind in TYPES else self._content
