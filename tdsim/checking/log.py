"""A student's log: its steps, the numbers that it claims, and how far they are rounded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsim.checking.replay import like_others
from tdsim.checking.student import ABANDONED, Transition
from tdsim.errors import InputError
from tdsim.given import steps as form
from tdsim.given.fitting import fitted
from tdsim.given.naming import actions_in, states_in
from tdsim.given.reading import STEP_COLUMNS, Log, log_from
from tdsim.given.steps import FROM_PYTHON, Steps, packed
from tdsim.kernel.experience import GOES_ON, TRUNCATED
from tdsim.kernel.part import NONE
from tdsim.model.world import FloatArray, World
from tdsim.sheets import cells
from tdsim.sheets.reading import Record, read_sheet
from tdsim.sheets.sheet import Sheet

UPDATE_COLUMNS = {
    "new": ("new_value", "new_q", "q_new", "new_v", "v_new", "updated"),
    "old": ("old_value", "old_q", "q_old", "old_v", "v_old"),
    "table": (),
}
FEWEST_DIGITS = 3  # significant ones; short numbers such as 0.5 do not show that there are fewer


def _rows_of(record: Record) -> Iterator[Record]:
    """`trace --format jsonl` holds a step's updates in a list."""
    updates = record.get("updates")
    if not isinstance(updates, list):
        yield record
        return
    step = {key: value for key, value in record.items() if key != "updates"}
    for update in [each for each in updates if isinstance(each, dict)] or [{}]:
        names = {f"update_{key}": update.get(key) for key in ("state", "action")}
        yield step | names | {key: update.get(key) for key in UPDATE_COLUMNS}


def read_log(source: object) -> Log:
    wanted = replace(
        STEP_COLUMNS,
        columns={**STEP_COLUMNS.columns, **UPDATE_COLUMNS},
        required=(*STEP_COLUMNS.required, "new"),
        expand=_rows_of,
    )
    return log_from(read_sheet(source, wanted, FROM_PYTHON))


def _digits(text: str) -> tuple[int, int]:
    """The decimals and the significant digits. A fraction is exact."""
    try:
        _, digits, exponent = Decimal(cells.with_point(text)).as_tuple()
    except InvalidOperation:
        return (17, 17) if "/" in text and text[0] != "n" else (0, 0)
    return (-exponent, len(digits)) if isinstance(exponent, int) else (0, 0)


def rounding_of(sheet: Sheet, column: str, values: FloatArray) -> FloatArray:
    """Half a unit of each number's last place.

    The column's longest number says where that is, since `round` leaves zeros off. A column may
    have so many decimals, or so many significant digits. Whole numbers are taken as exact.
    """
    finite = np.nan_to_num(values, nan=0, posinf=0, neginf=0)
    if not (finite % 1).any():
        return np.zeros(len(values))
    decimals, digits = np.max([_digits(text) for text in sheet.columns[column].texts.tolist()], 0)
    first_place = np.floor(np.log10(np.maximum(abs(finite), 1e-300)))
    last_place = np.maximum(-decimals, first_place + 1 - max(digits, FEWEST_DIGITS))
    return np.asarray(0.5 * 10.0**last_place)


class Claim(NamedTuple):
    entry: int
    value: float
    rounding: float
    row: int


@dataclass(frozen=True, eq=False)
class Claims:
    """The rows that have a new value."""

    log: Log
    rows: NDArray[np.int64]
    values: FloatArray
    rounding: FloatArray

    @classmethod
    def of(cls, log: Log) -> "Claims":
        values = log.sheet.numbers("new")
        rows = np.flatnonzero(~np.isnan(values))
        if not rows.size:
            raise InputError(
                f"{log.sheet.source}: The column new is empty, so there is nothing to check."
            )
        return cls(log, rows, values[rows], rounding_of(log.sheet, "new", values)[rows])

    @cached_property
    def name_entries(self) -> bool:
        """Whether any row says which entry it updates."""
        return not self.log.sheet.blank("update_state").all()

    @cached_property
    def firsts(self) -> NDArray[np.int64]:
        """Where each step's claims begin."""
        steps = np.arange(self.log.steps.size + 1)
        return np.searchsorted(self.log.step_of_row[self.rows], steps)

    @cached_property
    def steps_taken(self) -> Steps:
        """The steps, without a next action wherever the next row shows the one that was taken."""
        steps = self.log.steps
        over = (
            steps.column("truncated") | steps.column("last") | (steps.column("ending") == form.DONE)
        )
        over[-1] = True
        ahead = np.where(over, steps.column("next_action"), np.int32(NONE))
        return Steps(steps[:], {**steps.arrays, "next_action": ahead})

    def last_line(self, step: int) -> int:
        return int(self.log.sheet.lines[self.log.step_of_row.searchsorted(step, "right") - 1])

    @cached_property
    def finest_rounding(self) -> float:
        return float(self.rounding.min())

    @cached_property
    def reward_rounding(self) -> float:
        """Noisy rewards are rounded. A few short ones are the world's own."""
        sheet, rewards = self.log.sheet, self.log.steps.column("reward")
        rounding = float(rounding_of(sheet, "reward", rewards).max())
        noisy = len(np.unique(rewards[:1000])) > 10 or (rewards != rewards.round(2)).any()
        return rounding if noisy and rounding > 1e-9 else 0.0

    @cached_property
    def b_last_place(self) -> float:
        return float(rounding_of(self.log.sheet, "b", self.log.steps.column("b")).max())

    @cached_property
    def b_rounding(self) -> float:
        """As a share of b. A multiple of 0.025 is exact."""
        b = self.log.steps.column("b")
        inexact = (b > 0) & (abs(b * 40 - (b * 40).round()) > 1e-9)
        if not inexact.any():
            return 0.0
        share = float(self.b_last_place / b[inexact].min())
        return share if share > 1e-9 else 0.0


def _unrounded(b: FloatArray, claims: Claims) -> FloatArray:
    """0.33 is a third: the simplest fraction that a rounded probability could be."""
    exact = b.copy()
    for parts in range(60, 1, -1) if claims.b_rounding else ():
        near = (b * parts).round() / parts
        fits = (abs(near - b) <= claims.b_last_place) & (near > 0)
        exact[fits] = near[fits]
    return exact


class Fitting:
    """A log, numbered as one world numbers it."""

    def __init__(self, claims: Claims, world: World, learns_q: bool, two_tables: bool) -> None:
        steps = claims.log.steps
        self.claims, self.world, self.fitted = claims, world, fitted(steps, world)
        fit = self.fitted
        flagged = steps.column("truncated") | (steps.column("ending") == form.DONE)
        endings = np.where((fit.endings == TRUNCATED) & ~flagged, ABANDONED, fit.endings)
        endings[-1] = endings[-1] or ABANDONED
        taken = np.where(endings == GOES_ON, np.roll(fit.actions, -1), fit.next_actions)
        drawn = np.where(steps.column("next_action") == NONE, NONE, fit.next_actions)
        self.redrawn = np.flatnonzero((drawn != NONE) & (drawn != taken))
        b, next_b = _unrounded(fit.chances, claims), _unrounded(fit.next_chances, claims)
        self._steps = [
            np.ascontiguousarray(column).data
            for column in (fit.states, fit.actions, fit.rewards, fit.next_states, endings, taken,
                           b, next_b, drawn)
        ]  # fmt: skip
        self._later_rewards = (np.roll(fit.rewards, -1) * (endings == GOES_ON)).data
        entries = self._entries(learns_q)
        if two_tables:
            halves = claims.log.sheet.take(claims.rows).numbers("table", 1, 2, required=True)
            entries += world.action_ids.size * (halves > 1.5)
        columns = entries, claims.values, claims.rounding, claims.rows
        self._claims, self._firsts = [column.data for column in columns], claims.firsts.data

    def __len__(self) -> int:
        return len(self._later_rewards)

    def step(self, index: int) -> Transition:
        return Transition(*[column[index] for column in self._steps])  # type: ignore[arg-type]

    def later_reward(self, index: int) -> float:
        return float(self._later_rewards[index])

    def claims_at(self, index: int) -> list[Claim]:
        entries, values, rounding, rows = self._claims
        places = range(self._firsts[index], self._firsts[index + 1])
        return [Claim(entries[k], values[k], rounding[k], rows[k]) for k in places]

    def _entries(self, learns_q: bool) -> NDArray[np.int64]:
        """A row that names no entry is about its own."""
        log, world = self.claims.log, self.world
        sheet, of_step = log.sheet.take(self.claims.rows), log.step_of_row[self.claims.rows]
        states, actions = self.fitted.states[of_step], self.fitted.actions[of_step]
        if not (named := ~sheet.blank("update_state")).any() and sheet.blank("update_action").all():
            named_states = states
        else:
            state_codes, state_names = _codes(sheet, "update_state", log.steps.state_names)
            action_codes, action_names = _codes(sheet, "update_action", ())
            arrays = {"state": state_codes, "next_state": state_codes, "line": sheet.lines}
            names = {"state_names": packed(state_names), "action_names": packed(action_names)}
            updates = Steps(sheet.source, arrays | names)
            named_states = np.where(named, states_in(world, updates)[0], states)
            if learns_q:
                found = actions_in(world, updates, like_others(world)[named_states], action_codes)
                actions = np.where(action_codes == NONE, actions, found)
        entries = named_states.astype(np.int64)
        return entries * world.width + actions if learns_q else entries


def _codes(
    sheet: Sheet, column: str, known: tuple[str, ...]
) -> tuple[NDArray[np.int32], list[str]]:
    codes = {name: code for code, name in enumerate(known)}

    def code(text: str) -> int:
        name = " ".join(cells.name(text).splitlines())
        is_blank = name.lower() in cells.NO_VALUE and name not in codes
        return NONE if is_blank else codes.setdefault(name, len(codes))

    if column not in sheet:
        return np.full(len(sheet), NONE, np.int32), list(codes)
    return sheet.convert(column, code, np.int32), list(codes)
