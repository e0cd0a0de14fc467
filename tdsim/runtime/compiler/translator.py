"""Translates `part.advance()`, and all that it calls, into one LLVM function.

It walks the syntax tree as an interpreter would. What the shape settles (which part, which method,
a constant) is worked out on the spot, and everything else becomes an instruction.
"""

import ast
import builtins
import inspect
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

from tdsim.kernel.part import copy_into
from tdsim.runtime.compiler.arithmetic import FLOAT, INT, is_known, is_number, kind_of
from tdsim.runtime.compiler.flow import Call, Flow
from tdsim.runtime.compiler.shape import CannotCompileError, Constant, Shape
from tdsim.runtime.compiler.source import definition_of
from tdsim.runtime.compiler.storage import (
    Array,
    Range,
    Reference,
    Slot,
    Storage,
    TooNarrowError,
    Variable,
)


class Translation(NamedTuple):
    text: str
    slots: list[Slot]
    errors: list[type[Exception]]  # a status of i means that the i-th was raised, counting from 1
    lookups: dict[tuple[Any, str], Any]  # each attribute or global that the text depends on

    def is_current(self) -> bool:
        """Whether no function or constant has been replaced since, as a notebook may do."""
        return all(_look_up(*key) is value for key, value in self.lookups.items())


class Bound(NamedTuple):
    function: Any
    part: Reference


def _look_up(owner: Any, name: str) -> Any:
    """An attribute or, for a function, a name that it takes from outside."""
    if not isinstance(owner, FunctionType) or name == "__code__":
        return getattr(owner, name, None)
    if name in owner.__code__.co_freevars:
        return (owner.__closure__ or ())[owner.__code__.co_freevars.index(name)].cell_contents
    return owner.__globals__.get(name, getattr(builtins, name, None))


def translate(shape: Shape) -> Translation:
    kinds: dict[object, type] = {}
    while True:
        with suppress(TooNarrowError):
            return Translator(shape, kinds).translation()


class Translator(Flow):
    """Visiting an expression gives its value. Visiting a statement writes its instructions."""

    def __init__(self, shape: Shape, kinds: dict[object, type]) -> None:
        super().__init__(Storage(kinds))
        self.root = Reference(shape, ())
        # The package's own parts are tested in the interpreter, which checks every index.
        self.checked = not all(cls.__module__.startswith("tdsim.") for cls in shape.classes())
        self.lookups: dict[tuple[Any, str], Any] = {}

    def translation(self) -> Translation:
        try:
            self.apply(self.attribute(self.root, "advance"), [], {})
        except (CannotCompileError, LookupError, TypeError, ValueError) as error:
            raise CannotCompileError(f"{self.calls[-1].function.__qualname__}: {error}") from None
        if self.reachable:
            self.storage.leave(0)
        return Translation(self.storage.finish(), self.storage.slots, self.errors, self.lookups)

    def look_up(self, owner: Any, name: str) -> Any:
        self.lookups[owner, name] = _look_up(owner, name)
        return self.lookups[owner, name]

    # Calls

    def visit_Call(self, node: ast.Call) -> Any:
        function, arguments = self.visit(node.func), [self.visit(each) for each in node.args]
        keywords = {each.arg or "": self.visit(each.value) for each in node.keywords}
        return self.apply(function, arguments, keywords)

    def apply(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if isinstance(function, Bound):
            return self.write_out(function.function, [function.part, *arguments], keywords)
        if function is range:
            start, stop, step = (*[0] * (len(arguments) == 1), *arguments, 1)[:3]
            return Range(start, stop, step + 0)
        if function is len:
            return arguments[0].length if isinstance(arguments[0], Array) else len(*arguments)
        if function is copy_into:
            return self.copy_into(*arguments)
        if function in self.numbers.functions:
            known = is_known(*arguments)
            return (function if known else self.numbers.functions[function])(*arguments, **keywords)
        if not isinstance(function, FunctionType):
            raise CannotCompileError(f"{getattr(function, '__name__', function)} does not compile")
        return self.write_out(function, arguments, keywords)

    def write_out(self, function: FunctionType, arguments: Any, keywords: Any) -> Any:
        if any(call.function is function for call in self.calls[:-8]):
            raise CannotCompileError("recursion does not compile")
        self.look_up(function, "__code__")
        tree, reassigned = definition_of(function)
        call = Call(function, reassigned)
        self.calls.append(call)
        bound = inspect.signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        for name, value in bound.arguments.items():
            self.assign(ast.Name(name), value)
        self.run(tree.body)
        if call.end is not None and self.reachable:
            call.result.set(None)
        self.calls.pop()
        if call.end is None:
            return call.result[0] if call.result else None
        self.jump(call.end)
        self.builder.position_at_end(call.end)
        return call.result.get()

    def visit_Return(self, node: ast.Return) -> None:
        call, value = self.calls[-1], self.visit(node.value) if node.value else None
        if call.end is None and call.depth == 0:  # the only way through
            call.result = (value,)
            return
        if call.end is None:
            call.end = self.builder.append_basic_block()
            call.result = Variable(self.storage, call.function)
        call.result.set(value)
        self.jump(call.end)

    def copy_into(self, target: Reference, source: Reference) -> None:
        for name in target.shape.cls.memory_fields:
            to, value = self.attribute(target, name), self.attribute(source, name)
            if isinstance(to, Reference):
                self.copy_into(to, value)
            elif isinstance(to, Array):
                with self.count(Range(0, to.length, 1)) as index:
                    self.builder.store(
                        self.builder.load(self.item(value, index)), self.item(to, index)
                    )
            else:
                self.storage.write(target, name, kind_of(to), value)

    # Names, fields and items

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        return tuple(map(self.visit, node.elts))

    def visit_Name(self, node: ast.Name) -> Any:
        call = self.calls[-1]
        if node.id not in call.function.__code__.co_varnames:
            return self.look_up(call.function, node.id)
        value = call.names[node.id]
        return value.get() if isinstance(value, Variable) else value

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self.attribute(self.visit(node.value), node.attr)

    def attribute(self, owner: Any, name: str) -> Any:
        if not isinstance(owner, Reference):
            return self.look_up(owner, name)
        member, path = dict(owner.shape.members).get(name), (*owner.path, name)
        if isinstance(member, Shape):
            return Reference(member, path)
        if isinstance(member, Constant):
            return member.value
        if isinstance(member, str):
            return self.storage.array(path, member)
        if member is not None:
            return self.storage.read(owner, name, member)
        found = self.look_up(owner.shape.cls, name)
        if isinstance(found, property):
            return self.apply(found.fget, [owner], {})
        return Bound(found, owner) if isinstance(found, FunctionType) else found

    def item(self, array: Array, index: Any) -> Any:
        if not isinstance(array, Array) or kind_of(index) is float:
            raise CannotCompileError("only a part's own arrays can be indexed, by whole numbers")
        builder, index = self.builder, self.numbers.convert(index, int)
        if self.checked:
            from_end = builder.add(index, array.length)
            index = builder.select(self.numbers.compare(ast.Lt, index, 0), from_end, index)
            outside = builder.icmp_unsigned(">=", index, array.length)
            self.either(outside, lambda: self.fail(IndexError), lambda: None)
        return builder.gep(array.address, [index], inbounds=True)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        owner, index = self.visit(node.value), self.visit(node.slice)
        if type(owner) is tuple:
            return owner[index]
        value = self.builder.load(self.item(owner, index))
        return value if value.type in (INT, FLOAT) else self.builder.zext(value, INT)

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Subscript):  # its index is worked out only once
            target = ast.Subscript(target.value, ast.Constant(self.visit(target.slice)))
        self.assign(target, self.visit(ast.BinOp(target, node.op, node.value)))

    def assign(self, target: ast.expr, value: Any) -> None:
        call = self.calls[-1]
        if isinstance(target, ast.Tuple):
            for each, item in zip(target.elts, value, strict=True):
                self.assign(each, item)
        elif isinstance(target, ast.Attribute):
            part = self.visit(target.value)
            kind = dict(part.shape.members)[target.attr] if isinstance(part, Reference) else None
            if kind not in (bool, int, float):
                raise CannotCompileError(f"{target.attr} is not a number that can change")
            self.storage.write(part, target.attr, kind, value)
        elif isinstance(target, ast.Subscript):
            array = self.visit(target.value)
            address = self.item(array, self.visit(target.slice))
            if array.item not in (INT, FLOAT) or (array.item == INT and kind_of(value) is float):
                raise CannotCompileError("this array cannot hold this")
            kind = float if array.item == FLOAT else int
            self.builder.store(self.numbers.convert(value, kind), address)
        elif not isinstance(target, ast.Name):
            self.generic_visit(target)
        elif call.depth == 0 and target.id not in call.reassigned:
            call.names[target.id] = value
        else:
            name = (call.function, target.id)
            call.names.setdefault(target.id, Variable(self.storage, name)).set(value)

    # Arithmetic

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        left, right = self.visit(node.left), self.visit(node.right)
        if self.checked and isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod):
            zero = self.numbers.compare(ast.Eq, right, 0)
            self.either(zero, lambda: self.fail(ZeroDivisionError), lambda: None)
        if not (is_number(left) and is_number(right)):
            self.generic_visit(node)
        return self.numbers.binary(type(node.op), left, right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self.numbers.unary(type(node.op), self.visit(node.operand))

    def visit_Compare(self, node: ast.Compare) -> Any:
        def from_(index: int, left: Any) -> Any:
            right = self.visit(node.comparators[index])
            holds = self.numbers.compare(type(node.ops[index]), left, right)
            if index + 1 == len(node.ops):
                return holds
            return self.choose(node, holds, lambda: from_(index + 1, right), lambda: False)

        return from_(0, self.visit(node.left))
