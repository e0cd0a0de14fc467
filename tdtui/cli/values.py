"""Values and actions as text, for `solve` and `learn`."""

import numpy as np

from tdsim.model.layouts import GridLayout
from tdsim.pictures.value_table import ValueTable
from tdtui.cli.output import print_table
from tdtui.terminal.symbols import arrow, num

WIDEST_MAP = 16  # columns; a wider grid is printed as a list
MOST_ACTION_COLUMNS = 9


def print_values(table: ValueTable, *, as_list: bool = False) -> None:
    layout = table.world.layout
    if isinstance(layout, GridLayout) and layout.shape[1] <= WIDEST_MAP and not as_list:
        _print_map(table, layout)
    else:
        _print_list(table)


def _print_map(table: ValueTable, layout: GridLayout) -> None:
    world, policy = table.world, table.policy
    lines = [["", *(f"c{column}" for column in range(layout.shape[1]))]]
    for row, (symbols, states) in enumerate(zip(layout.rows, layout.state_at, strict=True)):
        names = [world.states[state] if state >= 0 else "" for state in states]
        cells = zip(names, states, symbols, strict=True)
        lines.append([f"r{row}", *(num(table.v[s]) if n in policy else c for n, s, c in cells)])
        lines.append(["", *("".join(map(arrow, policy.get(name, ()))) for name in names)])
    print_table(lines, ">" * len(lines[0]))


def _print_list(table: ValueTable) -> None:
    world, policy = table.world, table.policy
    columns = {"state": list(world.states), "value": [num(v, 7) for v in table.v.tolist()]}
    if table.q is not None and 1 < len(world.action_names) <= MOST_ACTION_COLUMNS:
        for name, q in table.q_by_action.items():
            columns[f"Q({name})"] = ["" if np.isnan(v) else num(v, 7) for v in q.tolist()]
    columns[f"{table.actions_are} actions"] = [
        " ".join(policy.get(state, ["(end)"])) for state in world.states
    ]
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    print_table(rows, f"<{'>' * (len(columns) - 2)}<")
