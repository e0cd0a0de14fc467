"""A grid as a world file that people can read and go on editing by hand."""

import json
import re
from collections.abc import Iterator

from tdsim import parsing
from tdsim.methods.catalogue import SETTINGS
from tdsim.model.layouts import STANDARD_CELLS, CellKind, Grid
from tdsim.worlds.description import GridDescription
from tdsim.worlds.grid_checks import ROLE_KEYS, RULE_KEYS


def to_toml(described: GridDescription) -> str:
    """Leaves out what is standard. An unfinished map, with no start yet, can be written too."""
    described = described.checked()
    grid, usual = described.grid, Grid(())
    about = {"name": described.title, "description": described.description}
    lines = [_entry(key, value) for key, value in about.items() if value]
    lines += _map(grid)
    lines += [
        _entry(k, getattr(grid, k)) for k in RULE_KEYS if getattr(grid, k) != getattr(usual, k)
    ]
    if described.gamma != 1:
        lines.append(_entry("gamma", described.gamma))
    # Beside a g, G is spelled out too, or the one could be read as the other.
    twins = {s.upper() for s in grid.kinds if s.islower()}
    if cells := {s: k for s, k in grid.kinds.items() if k != STANDARD_CELLS.get(s) or s in twins}:
        lines += ["", "[cells]", *(_entry(s, _cell(s, kind)) for s, kind in cells.items())]
    if described.defaults:
        lines += ["", "[defaults]"]
        lines += [
            _entry("lambda" if name == "lam" else name, described.defaults[name])
            for name in SETTINGS
            if name in described.defaults
        ]
    return "\n".join(lines) + "\n"


def _map(grid: Grid) -> Iterator[str]:
    rows = grid.rows
    symbols = {symbol for row in rows for symbol in row}
    widest = max(map(len, symbols))
    # In a block of text these would need escapes, or could be split in another way.
    if re.search(r'["\\]', "".join(symbols)) or (widest > 1 and len(rows[0]) == 1):
        yield from ("map = [", *(f"  {_value(row)}," for row in rows), "]")
    else:
        gap = " " if any(len(symbol) > 1 for symbol in grid.kinds) else ""
        yield from ('map = """', *(gap.join(s.rjust(widest) for s in row) for row in rows), '"""')


def _cell(symbol: str, kind: CellKind) -> dict[str, object]:
    given = {
        k: value for k, value in vars(kind).items() if value is not None and value is not False
    }
    if kind.opens_at and kind.wall:
        del given["wall"]  # it goes without saying
    if symbol in STANDARD_CELLS and symbol != "." and not given.keys() & ROLE_KEYS:
        given["terminal"] = False  # or it would keep its standard role
    return given


def _entry(key: str, value: object) -> str:
    return f"{key if re.fullmatch('[A-Za-z_]+', key) else _value(key)} = {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_entry(*item) for item in value.items()) + " }" if value else "{}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    # Text without control characters, whole numbers and truth values are spelled as in JSON.
    return (
        parsing.plain(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    )
