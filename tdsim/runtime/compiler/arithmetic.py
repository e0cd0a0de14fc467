"""Python's operators and built-in functions as LLVM instructions, with the same results.

A number is either a Python number, known while translating, or an LLVM value. Whole numbers have
64 bits, and wrap round where Python's would grow.
"""

import ast
import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir

from tdsim.kernel.part import high_bits, rarely
from tdsim.runtime.compiler.shape import CannotCompileError

BOOL, INT, FLOAT = ir.IntType(1), ir.IntType(64), ir.DoubleType()
TYPES: dict[type, Any] = {bool: BOOL, int: INT, float: FLOAT}
WIDENING = (bool, int, float)
C_FUNCTIONS = (math.exp, math.log, math.pow, math.cos, math.sin, math.tanh, math.sqrt)

# What each operator does in Python, to whole numbers and to floats.
OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], str, str]] = {
    ast.Add: (operator.add, "add", "fadd"),
    ast.Sub: (operator.sub, "sub", "fsub"),
    ast.Mult: (operator.mul, "mul", "fmul"),
    ast.Div: (operator.truediv, "", "fdiv"),
    ast.Pow: (operator.pow, "", ""),
    ast.FloorDiv: (operator.floordiv, "sdiv", ""),
    ast.Mod: (operator.mod, "srem", ""),
    ast.LShift: (operator.lshift, "shl", ""),
    ast.RShift: (operator.rshift, "ashr", ""),
    ast.BitAnd: (operator.and_, "and_", ""),
    ast.BitOr: (operator.or_, "or_", ""),
    ast.BitXor: (operator.xor, "xor", ""),
}
COMPARISONS: dict[type, tuple[Callable[[Any, Any], Any], str]] = {
    ast.Lt: (operator.lt, "<"),
    ast.LtE: (operator.le, "<="),
    ast.Gt: (operator.gt, ">"),
    ast.GtE: (operator.ge, ">="),
    ast.Eq: (operator.eq, "=="),
    ast.NotEq: (operator.ne, "!="),
    ast.Is: (operator.is_, ""),
    ast.IsNot: (operator.is_not, ""),
}


def is_known(*values: object) -> bool:
    return not any(isinstance(value, ir.Value) for value in values)


def is_number(value: object) -> bool:
    return isinstance(value, ir.Value | int | float)


def kind_of(value: Any) -> type:
    if isinstance(value, ir.Value):
        return float if value.type == FLOAT else bool if value.type == BOOL else int
    for kind in WIDENING:
        if isinstance(value, kind):
            return kind
    raise CannotCompileError(f"a {type(value).__name__} is not a number")


def widest(*kinds: type) -> type:
    return max(kinds, key=WIDENING.index)


class Arithmetic:
    def __init__(self, builder: Any) -> None:
        self.builder = builder
        self.functions: dict[object, Callable[..., Any]] = {
            abs: self.absolute,
            max: lambda *values: reduce(partial(self.extreme, ast.Gt), values),
            min: lambda *values: reduce(partial(self.extreme, ast.Lt), values),
            high_bits: lambda number, dropped: builder.lshr(*self.alike(number, dropped)),
            rarely: self.rarely,
            math.isnan: lambda value: self.compare(ast.NotEq, value, value),
            **{kind: partial(self.convert, kind=kind) for kind in WIDENING},
            **{function: partial(self.call_c, function.__name__) for function in C_FUNCTIONS},
        }

    def convert(self, value: Any, kind: type) -> Any:
        """An LLVM value of this kind."""
        builder, present = self.builder, kind_of(value)
        if is_known(value):
            return TYPES[kind](kind(value))
        if present is kind:
            return value
        if kind is bool:
            return self.compare(ast.NotEq, value, 0)
        if present is bool:
            return (builder.zext if kind is int else builder.uitofp)(value, TYPES[kind])
        return (builder.fptosi if kind is int else builder.sitofp)(value, TYPES[kind])

    def alike(self, *values: Any) -> list[Any]:
        kind = widest(int, *map(kind_of, values))
        return [self.convert(value, kind) for value in values]

    def truth(self, value: Any) -> Any:
        return bool(value) if is_known(value) else self.convert(value, bool)

    def binary(self, symbol: type, left: Any, right: Any) -> Any:
        in_python, on_ints, on_floats = OPERATORS[symbol]
        if is_known(left, right):
            return in_python(left, right)
        whole = float not in (kind_of(left), kind_of(right))
        if symbol is ast.Pow and not whole:
            return self.call_c("pow", left, right)
        if not (whole and on_ints):
            if not on_floats:
                raise CannotCompileError(f"{symbol.__name__} does not compile for these numbers")
            floats = (self.convert(each, float) for each in (left, right))
            return getattr(self.builder, on_floats)(*floats)
        if symbol in (ast.FloorDiv, ast.Mod):
            return self.divide(left, right)[symbol is ast.Mod]
        # Counting never overflows. Told so, LLVM can see that t + 1 is above t.
        counts = symbol in (ast.Add, ast.Sub) and is_known(right) and abs(right) < 1024
        return getattr(self.builder, on_ints)(*self.alike(left, right), flags=["nsw"] * counts)

    def divide(self, left: Any, right: Any) -> tuple[Any, Any]:
        """The processor rounds towards zero, and Python rounds down."""
        builder, (left, right) = self.builder, self.alike(left, right)
        quotient, rest = builder.sdiv(left, right), builder.srem(left, right)
        signs_differ = self.compare(ast.Lt, builder.xor(rest, right), 0)
        over = self.convert(builder.and_(signs_differ, self.truth(rest)), int)
        return builder.sub(quotient, over), builder.add(rest, builder.mul(over, right))

    def unary(self, symbol: type, value: Any) -> Any:
        if symbol is ast.Not:
            return not value if is_known(value) else self.builder.not_(self.truth(value))
        if symbol is ast.Invert:
            return self.binary(ast.BitXor, value, -1)
        return self.binary(ast.Mult, value, -1 if symbol is ast.USub else 1)

    def compare(self, symbol: type, left: Any, right: Any) -> Any:
        in_python, sign = COMPARISONS[symbol]
        if is_known(left, right) or (not sign and (left is None or right is None)):
            return in_python(left, right)
        if not sign:
            raise CannotCompileError("`is` compiles only beside None")
        left, right = self.alike(left, right)
        if left.type == INT:
            return self.builder.icmp_signed(sign, left, right)
        with_nan = self.builder.fcmp_unordered if sign == "!=" else self.builder.fcmp_ordered
        return with_nan(sign, left, right)

    def extreme(self, symbol: type, first: Any, second: Any) -> Any:
        first, second = self.alike(first, second)
        return self.builder.select(self.compare(symbol, second, first), second, first)

    def absolute(self, value: Any) -> Any:
        if kind_of(value) is float:
            return self.call_c("llvm.fabs.f64", value)
        return self.extreme(ast.Gt, value, self.unary(ast.USub, value))

    def rarely(self, condition: Any) -> Any:
        return self._call("llvm.expect.i1", BOOL, self.convert(condition, bool), BOOL(False))

    def call_c(self, name: str, *values: Any) -> Any:
        if len(values) != 1 + (name == "pow"):
            raise CannotCompileError(f"{name} does not compile with {len(values)} arguments")
        return self._call(name, FLOAT, *(self.convert(value, float) for value in values))

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        module = self.builder.module
        if name not in module.globals:
            kind = ir.FunctionType(result, [each.type for each in arguments])
            # Nothing reads errno, so equal calls can share one result.
            ir.Function(module, kind, name).attributes.add("readnone")
        return self.builder.call(module.globals[name], arguments)
