"""What each state's cell says in the chosen view, whatever shape the world is drawn in."""

import copy
import math
from collections.abc import Sequence, Set
from functools import cached_property, partial

from tdsim.model.world import IntArray
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.cell import Cell, Entry, Text
from tdtui.simulator.views.marks import Mark, Role, agent_of, marks_of, state_in_focus
from tdtui.simulator.views.modes import Mode, has_fixed_policy, mode_for, scale_for
from tdtui.terminal.canvas import Ink, Line
from tdtui.terminal.symbols import arrow, brief, num


class Contents:
    def __init__(self, subject: Subject) -> None:
        learner, view = subject.learner, subject.view
        self.subject, self.world, self.palette = subject, learner.world, subject.palette
        self.mode = mode_for(learner, view.mode)
        self.scale = scale_for(learner, subject.everyone, view.mode, subject.palette)
        self.marks = marks_of(
            learner, view, of_update=self.mode.estimates and "update" not in view.hidden
        )
        self.agent = agent_of(learner)
        inspected = subject.everyone[min(view.focus, len(subject.everyone) - 1)] is learner
        self.cursor = view.cursor if inspected else None

    @cached_property
    def focus(self) -> int:
        return self.world.state_index(state_in_focus(self.subject.learner, self.subject.view))

    @cached_property
    def updated(self) -> int:
        """The state to keep in sight with the focus, if both fit."""
        update = self.subject.update
        return self.world.numbers.get(update.state, self.focus) if update else self.focus

    def narrowed(self, mode: Mode, roles: Set[Role]) -> "Contents":
        """The same with other numbers, and only some kinds of mark."""
        other = copy.copy(self)
        kept = (
            (state, [m for m in marks if m.role in roles]) for state, marks in self.marks.items()
        )
        other.mode, other.marks = mode, {state: marks for state, marks in kept if marks}
        return other

    def marks_in(self, mode: Mode, state: str) -> list[Mark]:
        """The cell under the cursor has none, so that it shows the value that it has now."""
        marks = self.marks.get(state, []) if state != self.cursor else []
        return [mark for mark in marks if not mode.table or mark.table in (None, mode.table)]

    def cells(
        self, states: IntArray, mode: Mode | None = None, *, entries: bool = False
    ) -> dict[int, Cell]:
        """For states that have actions. With `entries`, each cell has a part for each action."""
        world, mode = self.world, mode or self.mode
        states = states[~world.terminal[states]]
        if not len(states):
            return {}
        numbers = mode.numbers(self.subject.learner, states)
        fixed_policy, cells = has_fixed_policy(self.subject.learner), {}
        for state, ids, value, per_action, pointed, known in zip(
            states.tolist(),
            world.action_ids[states].tolist(),
            *(array.tolist() for array in numbers),
            strict=True,
        ):
            actions = [world.action_names[i] for i in ids if i >= 0]
            arrows = [action for action, is_one in zip(actions, pointed, strict=False) if is_one]
            if not (known or fixed_policy) or len(actions) == 1:
                arrows = []
            tied = len(arrows) == len(actions)
            cell = Cell(self._ink(value, known), self._text(mode, value), arrows, tied)
            if entries:
                parts = zip(actions, per_action, strict=False)
                each = [Entry(a, self._text(mode, q), self._ink(q, known)) for a, q in parts]
                cell = cell._replace(entries=each)
            name = world.states[state]
            if name in self.marks or name in (self.agent, self.cursor):
                cell = self.with_agent(self._with_marks(cell, self.marks_in(mode, name)), name)
            cells[state] = cell
        return cells

    def with_agent(self, cell: Cell, state: str) -> Cell:
        """And with the cursor."""
        palette, step = self.palette, self.subject.step
        if state == self.agent:
            paid = f"R {num(step.reward, 3)}" if step and step.reward is not None else ""
            ink = cell.ink if cell.marked else palette.agent
            cell = cell._replace(ink=ink, agent=True, reward=paid, sign="")
        if state == self.cursor:
            entries = [entry._replace(ink=palette.cursor) for entry in cell.entries]
            cell = cell._replace(ink=palette.cursor, entries=entries)
        return cell

    def _ink(self, value: float, known: bool) -> Ink:
        return self.scale.ink(value) if known and math.isfinite(value) else self.palette.unvisited

    def _text(self, mode: Mode, value: float) -> Text:
        span = self.scale.high - self.scale.low
        return lambda width: mode.write(value, width, span)

    def _marked_text(self, mark: Mark, value: float) -> Text:
        """The equation's own numbers are written as it writes them."""
        in_equation = mark.role in (Role.UPDATED, Role.READ)
        return partial(brief, value) if in_equation else self._text(self.mode, value)

    def _with_marks(self, cell: Cell, marks: Sequence[Mark]) -> Cell:
        if not marks:
            return cell
        first = marks[0]
        ink = first.role.ink(self.palette, first.strength)
        sign = "" if first.role is Role.PASSED and ink.bg else first.role.sign
        entries = [self._marked_entry(entry, marks) for entry in cell.entries]
        also_read = first.role is Role.UPDATED and any(mark.role is Role.READ for mark in marks)
        cell = cell._replace(ink=ink, sign=sign, entries=entries, also_read=also_read)
        if first.value is not None:
            text = self._marked_text(first, first.value)
            cell = cell._replace(text=text, marked=True, note=self._note(marks, ink))
        if first.actions and not (entries and first.value is not None):
            everything = len(first.actions) == len(self.world.actions(first.state)) > 1
            cell = cell._replace(arrows=first.actions, tied=everything)
        return cell

    def _marked_entry(self, entry: Entry, marks: Sequence[Mark]) -> Entry:
        for mark in marks:
            if entry.action in mark.actions:
                entry = entry._replace(ink=mark.role.ink(self.palette, mark.strength))
                if mark.value is None:
                    return entry
                value = mark.row[mark.actions.index(entry.action)] if mark.row else mark.value
                return entry._replace(text=self._marked_text(mark, value), marked=True)
        return entry

    def _note(self, marks: Sequence[Mark], ink: Ink) -> list[Line]:
        """What the updated entry was or, if the same cell was also read, what was read."""
        first, plain = marks[0], ink.strong(False)
        if first.role is Role.READ:
            return [[(first.role.label, plain)]]
        if first.role is not Role.UPDATED or first.old is None:
            return []
        for mark in marks[1:2]:
            if mark.role is Role.READ and mark.value is not None:
                action = f"{arrow(mark.actions[0])} " if len(mark.actions) == 1 else ""
                long, short = brief(mark.value, 8), brief(mark.value, 5)
                texts = (
                    f"read {action}{long}",
                    f"read {action}{short}",
                    action + long,
                    action + short,
                )
                return [[(text, self.palette.read)] for text in texts]
        olds = [old for width in (8, 5, 4) if (old := brief(first.old, width))]
        return [[(form.format(old), plain)] for form in ("was {}", "{} ▸") for old in olds]
