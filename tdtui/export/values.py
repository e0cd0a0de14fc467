"""Values and actions as rows of text, to print or to set in LaTeX."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from tdsim.model.layouts import BlackjackLayout, GridLayout
from tdsim.model.world import FloatArray, World
from tdsim.pictures.notation import format_for
from tdsim.pictures.value_table import ValueTable
from tdtui.export.latex import latex_list, latex_map
from tdtui.terminal.symbols import arrow, num
from tdtui.terminal.tables import Row, table_lines

WIDEST_MAP = 16  # columns; a wider grid becomes a list
MOST_ACTION_COLUMNS = 9

Notation = Callable[[float], str]


def q_by_name(world: World, q: FloatArray) -> dict[str, dict[str, float | None]]:
    named: dict[str, dict[str, float | None]] = {}
    for state, action, value in zip(*world.by_pair(q=q).values(), strict=True):
        named.setdefault(state, {})[action] = None if math.isnan(value) else value
    return named


def _is_map(table: ValueTable, show: str | None) -> bool:
    layout = table.world.layout
    return isinstance(layout, GridLayout) and layout.shape[1] <= WIDEST_MAP and show != "q"


def as_text(table: ValueTable, show: str | None) -> Iterator[str]:
    if _is_map(table, show):
        rows = _map(table, num, arrow)
        return table_lines(rows, ">" * len(rows[0]))
    return table_lines(*_list(table, lambda value: num(value, 7), show))


def as_latex(table: ValueTable, show: str | None) -> str:
    comment = f"{table.title}\n{table.caption}"
    if _is_map(table, show):
        values = table.v[np.isfinite(table.v) & ~table.world.terminal]
        return latex_map(comment, _map(table, format_for(values), _true_arrow))
    if isinstance(table.world.layout, BlackjackLayout) and show != "q":
        return "\n".join(latex_map(comment * ace, _hands(table, ace)) for ace in (True, False))
    return latex_list(comment, *_list(table, num, show))


def _true_arrow(action: str) -> str:
    """Fonts for terminals lack the diagonal ones."""
    diagonals = {"up-right": "↗", "down-right": "↘", "down-left": "↙", "up-left": "↖", "stay": "·"}
    return diagonals.get(action) or arrow(action)


def _map(table: ValueTable, text: Notation, symbol: Callable[[str], str]) -> list[Row]:
    world, policy, layout = table.world, table.policy, table.world.layout
    assert isinstance(layout, GridLayout)
    rows: list[Row] = [["", *(f"c{column}" for column in range(layout.shape[1]))]]
    for row, (symbols, states) in enumerate(zip(layout.rows, layout.state_at, strict=True)):
        names = [world.states[state] if state >= 0 else "" for state in states]
        cells = zip(names, states, symbols, strict=True)
        rows.append([f"r{row}", *(text(table.v[s]) if n in policy else c for n, s, c in cells)])
        rows.append(["", *("".join(map(symbol, policy.get(name, ()))) for name in names)])
    return rows


def _hands(table: ValueTable, usable_ace: bool) -> list[Row]:
    """One of the book's tables: the player's total by the dealer's card."""
    layout = BlackjackLayout()
    rows: list[Row] = [["soft" if usable_ace else "hard", "A", *map(str, layout.DEALER_CARDS[1:])]]
    for total, states in zip(
        layout.TOTALS[::-1], layout.table(usable_ace)[::-1].tolist(), strict=True
    ):
        rows.append([str(total), *(f"{table.v[s]:z.2f}".replace("-", "−") for s in states)])
        rows.append(
            ["", *("·" if table.undecided[s] else " ".join(table.actions_at(s)) for s in states)]
        )
    return rows


def _list(table: ValueTable, text: Notation, show: str | None) -> tuple[list[Row], str]:
    world, policy = table.world, table.policy
    if table.q is not None and len(world.action_names) > MOST_ACTION_COLUMNS and show == "q":
        pairs = zip(*world.by_pair(q=table.q, marked=table.actions).values(), strict=True)
        body = ([s, a, text(q), "yes" * marked] for s, a, q, marked in pairs)
        return [["state", "action", "Q", table.actions_are], *body], "<<><"
    columns = {"state": list(world.states), "value": list(map(text, table.v.tolist()))}
    if table.q is not None and 1 < len(world.action_names) <= MOST_ACTION_COLUMNS:
        for name, q in table.q_by_action.items():
            columns[f"Q({name})"] = ["" if np.isnan(v) else text(v) for v in q.tolist()]
    marked = [" ".join(policy.get(state, ["(end)"])) for state in world.states]
    columns[f"{table.actions_are} actions"] = marked
    return [list(columns), *zip(*columns.values(), strict=True)], f"<{'>' * (len(columns) - 2)}<"
