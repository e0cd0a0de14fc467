"""The syntax tree of a function, checked to be that of the code that is running."""

import ast
import linecache
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import NamedTuple

from tdsim.runtime.compiler.shape import CannotCompileError


class Definition(NamedTuple):
    tree: ast.FunctionDef
    reassigned: frozenset[str]  # the names that are given a value in more than one place


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _functions(statements: list[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for statement in statements:
        if isinstance(statement, ast.FunctionDef):
            yield statement
        yield from _functions(getattr(statement, "body", []))


@lru_cache(maxsize=64)
def _definitions(text: str, *, cell: bool) -> dict[CodeType, ast.FunctionDef]:
    """A notebook compiles each statement of a cell by itself, to slightly different code."""
    found = {}
    body = ast.parse(text).body
    for statements in [[each] for each in body] if cell else [body]:
        by_line = {
            min([tree.lineno, *(each.lineno for each in tree.decorator_list)]): tree
            for tree in _functions(statements)
        }
        for code in _codes(compile(ast.Module(statements, []), "", "exec", dont_inherit=True)):
            if (tree := by_line.get(code.co_firstlineno)) and tree.name == code.co_name:
                found[code] = tree
    return found


@lru_cache(maxsize=1024)
def _definition(code: CodeType, filename: str) -> Definition:
    linecache.checkcache(filename)
    text = "".join(linecache.getlines(filename))
    try:
        tree = _definitions(text, cell=False).get(code) or _definitions(text, cell=True)[code]
    except (KeyError, SyntaxError):
        raise CannotCompileError(
            f"the source of {code.co_qualname} is missing, or has changed since it was imported"
        ) from None
    names = Counter(argument.arg for argument in (*tree.args.args, *tree.args.kwonlyargs))
    names.update(
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    return Definition(tree, frozenset(name for name, count in names.items() if count > 1))


def definition_of(function: FunctionType) -> Definition:
    return _definition(function.__code__, function.__code__.co_filename)
