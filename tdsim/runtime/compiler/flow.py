"""Branches and loops: the statements and expressions that go one way or another."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from tdsim.runtime.compiler.arithmetic import is_known
from tdsim.runtime.compiler.shape import CannotCompileError
from tdsim.runtime.compiler.storage import Range, Storage, Variable


@dataclass
class Call:
    """One function being written out in place."""

    function: FunctionType
    reassigned: frozenset[str]
    names: dict[str, Any] = field(default_factory=dict)
    loops: list[tuple[Any, Any]] = field(default_factory=list)  # where continue and break go
    depth: int = 0  # of branches and loops
    result: Any = None
    end: Any = None  # where return goes, once there is more than one way through


class Flow(ast.NodeVisitor):
    def __init__(self, storage: Storage) -> None:
        self.storage, self.builder, self.numbers = storage, storage.builder, storage.numbers
        self.errors: list[type[Exception]] = []
        self.calls: list[Call] = []

    def assign(self, target: ast.expr, value: Any) -> None:
        raise NotImplementedError

    def generic_visit(self, node: ast.AST) -> Any:
        raise CannotCompileError(f"`{ast.unparse(node).splitlines()[0]}` does not compile")

    @property
    def reachable(self) -> bool:
        return not self.builder.block.is_terminated

    def jump(self, block: Any) -> None:
        if self.reachable:
            self.builder.branch(block)

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if self.reachable and not (self.calls[-1].end is None and self.calls[-1].result):
                self.visit(statement)

    def either(self, test: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> None:
        test = self.numbers.truth(test)
        if is_known(test):
            (then if test else otherwise)()
            return
        *ways, after = (self.builder.append_basic_block() for _ in range(3))
        self.builder.cbranch(test, *ways)
        self.calls[-1].depth += 1
        goes_on = False
        for block, write in zip(ways, (then, otherwise), strict=True):
            self.builder.position_at_end(block)
            write()
            goes_on |= self.reachable
            self.jump(after)
        self.calls[-1].depth -= 1
        self.builder.position_at_end(after)
        if not goes_on:
            self.builder.unreachable()

    def choose(self, node: ast.expr, test: Any, *ways: Callable[[], Any]) -> Any:
        if is_known(test):
            return ways[not test]()
        chosen = Variable(self.storage, node)
        self.either(test, lambda: chosen.set(ways[0]()), lambda: chosen.set(ways[1]()))
        return chosen.get()

    @contextmanager
    def loop(self, test: Callable[[], Any]) -> Iterator[None]:
        top, body, after = (self.builder.append_basic_block() for _ in range(3))
        call = self.calls[-1]
        self.jump(top)
        self.builder.position_at_end(top)
        call.depth += 1
        self.builder.cbranch(self.numbers.convert(test(), bool), body, after)
        self.builder.position_at_end(body)
        call.loops.append((top, after))
        yield
        self.jump(call.loops.pop()[0])
        call.depth -= 1
        self.builder.position_at_end(after)

    @contextmanager
    def count(self, over: Range) -> Iterator[Any]:
        counter = Variable(self.storage, "counter")
        counter.set(self.numbers.convert(over.start, int))
        short_of = ast.Lt if over.step > 0 else ast.Gt
        with self.loop(lambda: self.numbers.compare(short_of, counter.get(), over.stop)):
            value = counter.get()
            counter.set(self.numbers.binary(ast.Add, value, over.step))
            yield value

    def fail(self, error: type[Exception]) -> None:
        self.errors.append(error)
        self.storage.leave(len(self.errors))

    def visit_If(self, node: ast.If) -> None:
        test = self.visit(node.test)
        self.either(test, lambda: self.run(node.body), lambda: self.run(node.orelse))

    def visit_While(self, node: ast.While) -> None:
        if node.orelse:
            self.generic_visit(node)
        with self.loop(lambda: self.visit(node.test)):
            self.run(node.body)

    def visit_For(self, node: ast.For) -> None:
        if node.orelse or not isinstance(over := self.visit(node.iter), Range):
            self.generic_visit(node)
        with self.count(over) as value:
            self.assign(node.target, value)
            self.run(node.body)

    def visit_Continue(self, _: ast.Continue) -> None:
        self.jump(self.calls[-1].loops[-1][0])

    def visit_Break(self, _: ast.Break) -> None:
        self.jump(self.calls[-1].loops[-1][1])

    def visit_Raise(self, node: ast.Raise) -> None:
        raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        self.fail(self.visit(raised or ast.Pass()))

    def visit_Pass(self, _: ast.Pass) -> None:
        pass

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        test = self.visit(node.test)
        return self.choose(
            node, test, lambda: self.visit(node.body), lambda: self.visit(node.orelse)
        )

    def visit_BoolOp(self, node: ast.BoolOp, index: int = 0) -> Any:
        value = self.visit(node.values[index])
        if index + 1 == len(node.values):
            return value
        ways = [lambda: self.visit_BoolOp(node, index + 1), lambda: value]
        return self.choose(node, value, *(ways if isinstance(node.op, ast.And) else ways[::-1]))
