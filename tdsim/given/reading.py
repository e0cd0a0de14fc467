"""Reads steps from a table, in which `trace` writes them too, or from the book's text form."""

import io
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from tdsim.errors import InputError, quoted
from tdsim.given import steps as form
from tdsim.given.steps import FROM_PYTHON, MAX_REWARD, Numbers, Steps, packed
from tdsim.given.text import is_reward, sheet_of_episodes
from tdsim.kernel.part import NONE
from tdsim.sheets import cells
from tdsim.sheets.files import HEADER_LINES, MAX_ROWS, open_text, shown_name
from tdsim.sheets.reading import Wanted, find_header, read_sheet, sheet_from_text
from tdsim.sheets.sheet import Sheet

LONGEST_NAME = 80
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
STEP_COLUMNS = Wanted(
    {
        "state": ("s", "obs", "observation", "S_t", "from"),
        "action": ("a", "A_t"),
        "reward": ("r", "rew", "R_t+1"),
        "next_state": ("s'", "state'", "s_next", "next_s", "new_state", "next_obs", "next", "to",
                       "next_observation", "s2", "s_prime", "S_t+1"),
        "next_action": ("a'", "action'", "a_next", "next_a", "a2", "a_prime", "A_t+1"),
        "episode": ("ep", "episode_id", "episode_number"),
        "t": (),
        "terminated": ("terminal", "is_terminal", "term"),
        "done": ("is_done",),
        "truncated": ("trunc", "cut_off", "timeout"),
        "b": (),
        "next_b": ("b'",),
        "update_state": (),
        "update_action": (),
    },
    required=("state", "reward", "next_state"),
)  # fmt: skip


class Log(NamedTuple):
    """A step has several rows where each of its updates has one."""

    sheet: Sheet
    steps: Steps
    step_of_row: Numbers


def read_steps(source: object) -> Steps:
    """From a path, a DataFrame, a dict of columns, or a list of dicts or of episodes as text."""
    if isinstance(source, list | tuple) and source and all(isinstance(x, str) for x in source):
        return steps_from_string("\n".join(source))
    if not isinstance(source, str | os.PathLike):
        return read_log(source).steps
    with open_text(source) as text:
        return steps_from_text(text, shown_name(source))


def steps_from_string(text: str) -> Steps:
    return steps_from_text(io.StringIO(text, newline=None), "episodes")


def steps_from_text(text: TextIO, source: str) -> Steps:
    is_table = _is_table(list(islice(text, HEADER_LINES)))
    text.seek(0)
    if is_table:
        return log_from(sheet_from_text(text, STEP_COLUMNS, source)).steps
    sheet = sheet_of_episodes(text, source)
    if len(sheet) > MAX_ROWS:
        raise InputError(f"{source}: There are more than the limit of {MAX_ROWS:,} steps.")
    arrays = _transitions(sheet)
    last = np.append(np.diff(sheet.lines) > 0, True)
    ending = np.where(last, form.TERMINATED, form.NOT_TERMINATED).astype(np.int8)
    steps = Steps(source, arrays | {"ending": ending, "truncated": last & False, "last": last})
    ends = arrays["next_state"]
    steps.refuse(
        last & np.isin(ends, arrays["state"]),
        lambda step: (
            f"{quoted(steps.state_names[ends[step]])} has no reward after it, and is not terminal. "
            "If this file is a table, give it a header such as state,action,reward,next_state."
        ),
    )
    return steps


def _is_table(head: Sequence[str]) -> bool:
    """States may be called S, A and R too, but an episode has rewards in it."""
    if any(re.match(r"\s*(\{|\[\s*(\{|$))", line) for line in head):
        return True
    header = find_header(head, STEP_COLUMNS)
    if header is None or any(map(is_reward, header[2])):
        return False
    found = STEP_COLUMNS.matches(header[2])
    return len(found) > 1 and (header[1] != " " or "next_state" in found)


def read_log(source: object, more: Mapping[str, Sequence[str]] | None = None) -> Log:
    """A table of steps with `more` columns, each given with the other headings that mean it."""
    wanted = replace(STEP_COLUMNS, columns={**STEP_COLUMNS.columns, **(more or {})})
    return log_from(read_sheet(source, wanted, FROM_PYTHON))


def log_from(sheet: Sheet) -> Log:
    begins = ~_continues_a_step(sheet)
    rows = sheet if begins.all() else sheet.take(begins)
    arrays = _transitions(rows)
    if "terminated" in rows:
        ending = np.where(rows.flags("terminated"), form.TERMINATED, form.NOT_TERMINATED)
        # Where both are logged, done is terminated or truncated.
        truncated = rows.flags("truncated") | rows.flags("done")
    else:
        truncated = rows.flags("truncated")
        ending = np.where(rows.flags("done") & ~truncated, form.DONE, form.NOT_TERMINATED)
        ending = ending if "done" in rows else np.full(len(rows), form.UNSAID)
    rows.refuse(
        (arrays["next_state"] == NONE) & (ending == form.NOT_TERMINATED),
        lambda _: "next_state is empty, and the episode has not terminated.",
    )
    last = np.append(np.diff(_episodes(rows)) != 0, False)
    arrays |= {"ending": ending.astype(np.int8), "truncated": truncated, "last": last}
    return Log(sheet, Steps(sheet.source, arrays), np.cumsum(begins, dtype=np.int32) - 1)


def _numbered(sheet: Sheet, column: str, names: dict[str, int]) -> Numbers:
    """Each cell's position in `names`, which grows. NONE where there is no name."""

    def number(text: str) -> int:
        if not (name := cells.name(text)):
            return NONE
        if name not in names and (_CONTROL.search(name) or len(name) > LONGEST_NAME):
            raise InputError(
                f"The {column} {quoted(name)} is not a name of up to {LONGEST_NAME} printable "
                "characters."
            )
        return names.setdefault(name, len(names))

    return sheet.convert(column, number, np.int32) if column in sheet else _nothing(sheet)


def _nothing(sheet: Sheet) -> Numbers:
    return np.broadcast_to(np.int32(NONE), len(sheet))


def _transitions(sheet: Sheet) -> dict[str, NDArray[Any]]:
    states: dict[str, int] = {}
    actions: dict[str, int] = {}
    arrays: dict[str, NDArray[Any]] = {"line": sheet.lines}
    arrays |= {name: _numbered(sheet, name, states) for name in ("state", "next_state")}
    sheet.refuse(arrays["state"] == NONE, lambda _: "state is empty.")
    arrays["reward"] = sheet.numbers("reward", -MAX_REWARD, MAX_REWARD, required=True)
    for name in ("action", "next_action"):
        if (numbers := _numbered(sheet, name, actions)).max() > NONE:
            arrays[name] = numbers
    for name in ("b", "next_b"):
        if name in sheet and not np.isnan(b := sheet.numbers(name, 0, 1)).all():
            arrays[name] = b
    return arrays | {"state_names": packed(states), "action_names": packed(actions)}


def _episodes(sheet: Sheet) -> Numbers:
    """A label for each row. In a sheet made by hand, only an episode's first row may have one."""
    if "episode" not in sheet:
        return _nothing(sheet)
    filled = ~sheet.blank("episode")
    labels = np.zeros(len(sheet), np.int32)
    if filled.any():
        labels[filled] = _labels(sheet if filled.all() else sheet.take(filled), "episode")
    return np.maximum.accumulate(labels)


def _labels(sheet: Sheet, column: str) -> Numbers:
    """It goes up by one wherever a cell differs from the one above."""
    texts, codes = sheet.columns[column]
    changes = np.append(False, codes[1:] != codes[:-1])
    places = np.flatnonzero(changes)
    changes[places] = texts[codes[places]] != texts[codes[places - 1]]
    return np.cumsum(changes, dtype=np.int32)


def _continues_a_step(sheet: Sheet) -> NDArray[np.bool_]:
    """The rows that hold one more update of the step before: they repeat it, or leave it blank."""
    blank = sheet.blank("state") & sheet.blank("reward") & sheet.blank("next_state")
    blank[0] = False
    if "update_state" not in sheet:
        return blank

    def repeated(*columns: str) -> NDArray[np.bool_]:
        same = np.arange(len(sheet)) > 0
        for column in filter(sheet.__contains__, columns):
            same[1:] &= np.diff(_labels(sheet, column)) == 0
        return same

    again = repeated("episode", "t", "state", "action", "reward", "next_state")
    if "episode" not in sheet or "t" not in sheet:  # a step may also simply happen twice
        again &= ~repeated("update_state", "update_action")
        if "t" not in sheet:
            names: dict[str, int] = {}
            again &= _numbered(sheet, "state", names) != _numbered(sheet, "next_state", names)
    return again | blank
