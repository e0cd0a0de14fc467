"""Pages of text: help, a step in full, and the comparison of estimators."""

import math
from collections.abc import Sequence
from itertools import groupby, zip_longest

from tdsim.experiments.estimators import Comparison, Stretch
from tdsim.records import Step, Update
from tdtui.simulator.close_up.fan import fan_lines
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.panes.batch import MEAN_TARGET
from tdtui.simulator.panes.equation import equation_lines
from tdtui.simulator.panes.explanation import gloss_lines
from tdtui.simulator.panes.inspector import inspector_sections
from tdtui.simulator.panes.pane import Gloss
from tdtui.simulator.panes.terms import target_name, term_ink, term_name, why_no_update
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.marks import Role
from tdtui.simulator.views.world import ROLE_MEANINGS
from tdtui.terminal.canvas import Ink, Line, pad, width_of, wrap
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, entry, num, plural, sub
from tdtui.terminal.tables import table_lines

BLANK: Line = ()
HELP_COLUMN = 38
MOST_LISTED = 2000  # updates of one step
ESTIMATOR_LABELS = {"uncorrected": "n-step, no ratio", "ordinary": "ordinary ratio"}


def prose(text: str, width: int, palette: Palette, ink: Ink | None = None) -> list[Line]:
    return [[(line, ink or palette.text)] for line in wrap(text, width)]


def _table(rows: Sequence[tuple[Sequence[str], Ink]], left: int = 1) -> list[Line]:
    """The first `left` columns align left."""
    align = ("<" * left).ljust(len(rows[0][0]), ">")
    lines = table_lines((row for row, _ in rows), align)
    return [[(line, ink)] for line, (_, ink) in zip(lines, rows, strict=True)]


def help_lines(keys: Sequence[tuple[str, str, str]], width: int, palette: Palette) -> list[Line]:
    """`keys` has each action's group, key and title."""
    blocks: list[list[Line]] = []
    for group, rows in groupby(keys, key=lambda row: row[0]):
        blocks.append([[(group, palette.title)]])
        for _, key, title in rows:
            blocks[-1].append([(pad(key, 6), palette.accent.strong()), (title, palette.text)])
    columns: list[list[Line]] = [[] for _ in range(max(1, min(3, width // HELP_COLUMN)))]
    for block in blocks:
        min(columns, key=len).extend(block if width < 100 else [*block, BLANK])
    room = width // len(columns)
    lines: list[Line] = [
        [span for cell in row for span in (*cell, (" " * (room - width_of(cell)), palette.text))]
        for row in zip_longest(*columns, fillvalue=BLANK)
    ]
    signs = [
        Gloss("The agent.", " ● ", palette.agent),
        *(Gloss(ROLE_MEANINGS[role], role.label, role.ink(palette)) for role in Role),
        Gloss("The greedy actions, or a fixed policy's. ∙ if all tie, * if some do.", "← ↑ ◥"),
        Gloss("Wind, one for each cell that it blows the agent.", "▲", palette.accent),
    ]
    lines += [BLANK] * (width < 100) + [[("In the world", palette.title)]]
    lines += gloss_lines(signs, width, palette)
    ideas = [
        ("In the panes  ", palette.title),
        ("reward  ", palette.reward),
        ("estimate read  ", palette.bootstrap),
        ("estimate updated  ", palette.estimate),
        ("ratio  ", palette.ratio),
        ("target and δ", palette.accent),
    ]
    lines += [BLANK, ideas]
    book = "Equation numbers are those of Sutton and Barto, Reinforcement Learning, 2nd edition."
    return lines + prose(book, width, palette, palette.dim)


def _update_in_full(step: Step, update: Update, palette: Palette) -> list[Line]:
    terms = [(("term", "kind", "weight", "value", "adds"), palette.dim)]
    for term in update.terms:
        numbers = num(term.weight, 8), num(term.value, 8), num(term.amount, 8)
        terms.append(((term_name(term, update), term.kind, *numbers), term_ink(term, palette)))
    terms.append(
        ((target_name(update), "", "", "", num(update.target, 8)), palette.accent.strong())
    )
    lines = [BLANK, *_table(terms, 2)]
    if update.ratios:
        ratios = [(("ratio", "state", "action", "π", "b", "π/b"), palette.dim)]
        for r in update.ratios:
            names = f"ρ{sub(r.time)}", r.state, arrow(r.action)
            ratios.append(((*names, num(r.pi, 8), num(r.b, 8), num(r.rho, 8)), palette.ratio))
        lines += [BLANK, *_table(ratios, 3)]
    factors = {"target": update.target, "ρ": update.rho}
    if update.trace is not None:
        factors = {"δ": step.td_error or 0.0, "z": update.trace}
    if step.batch:
        factors = {MEAN_TARGET: update.target}
    factors = {
        "old": update.old,
        "αN" if step.batch else "α": update.alpha,
        **factors,
        "new": update.new,
    }
    exact = [num(value, 8) for value in factors.values()]
    return [*lines, BLANK, *_table([(list(factors), palette.dim), (exact, palette.estimate)], 0)]


def full_lines(learner: Learner, view: View, width: int, palette: Palette) -> list[Line]:
    """What the panes had to summarise."""
    if view.cursor:
        sections = inspector_sections(learner, view.cursor, min(width, 60), palette)
        return [
            [(view.cursor, palette.title)],
            *(line for part in sections for line in (BLANK, *part)),
        ]
    step, update = learner.last, learner.update(view.update)
    if step is None:
        return prose(why_no_update(step, learner.settings), width, palette)
    subject = Subject(learner, view, palette)
    lines: list[Line] = list(equation_lines(subject, width, 3))
    if step.backup:
        return [*lines, BLANK, *fan_lines(subject, step.backup, width, MOST_LISTED)]
    if update:
        lines += _update_in_full(step, update, palette)
    moments: list[tuple[Sequence[str], Ink]] = [
        (("t", "state", "action", "reward", "b"), palette.dim)
    ]
    for m in step.window:
        action = m.action + " (exploratory)" * m.explored
        moments.append(
            ((str(m.time), m.state, action, num(m.reward, 8), num(m.b, 8)), palette.text)
        )
    lines += [BLANK, [("The window", palette.title)], *_table(moments, 3)] * bool(step.window)
    if len(step.updates) > 1:
        traced = step.updates[0].trace is not None
        factors = ("N", "αN") if step.batch else ("z" if traced else "ρ", "α")
        rows = [(("", "entry", "old", "target", *factors, "new"), palette.dim)]
        for index, u in enumerate(learner.updates[:MOST_LISTED], 1):
            factor = u.rho if u.trace is None else u.trace
            factor = step.batch.counts[index - 1] if step.batch else factor
            numbers = num(u.old, 7), num(u.target, 7), num(factor), num(u.alpha), num(u.new, 7)
            name = entry(u.state, u.action, u.table) + " planned" * u.planned
            rows.append(
                ((str(index), name, *numbers), palette.estimate if u is update else palette.text)
            )
        heading = f"This step's {plural(len(step.updates), 'update')}"
        heading += f" (the first {MOST_LISTED:,})" * (len(step.updates) > MOST_LISTED)
        lines += [BLANK, [(heading, palette.title)], *_table(rows, 2)]
    return lines


def command_lines(
    command: str, gaps: list[str], at_home: bool, width: int, palette: Palette
) -> list[Line]:
    """Students of a class are not `at_home`: the clipboard and the files are the host's."""
    lines = prose(command, width, palette, palette.accent)
    note = (
        "This opens the run at its present step." + " It has been sent to the clipboard." * at_home
    )
    if gaps:
        note = f"This does not reproduce {' or '.join(gaps)}."
        note += " To keep everything, save the run with S." * at_home
    return [*lines, BLANK, *prose(note, width, palette, palette.warning if gaps else palette.dim)]


def _stretch(learner: Learner, view: View) -> Stretch | None:
    """The window of the update on show, or failing that the latest steps."""
    step, update, n = learner.last, learner.update(view.update), learner.settings.n
    if step is None or step.next_state is None or learner.last_settings != learner.settings:
        return None
    moments = [m for m in step.window if not update or update.time is None or m.time >= update.time]
    moments = moments[-n:]
    if step.terminated or not learner.tables.learns_q:
        return Stretch(moments, step.next_state, None, step.terminated)
    if step.next_action is not None and step.next_b is not None:
        return Stretch(moments, step.next_state, (step.next_action, step.next_b), False)
    return Stretch(moments, step.next_state, None, False)


def subject_of(learner: Learner, view: View) -> tuple[int, str, str | None, Stretch | None] | None:
    """The arguments of `compare_returns`: the window on show, or else a state."""
    learns_q, world = learner.tables.learns_q, learner.world
    stretch = None if view.cursor else _stretch(learner, view)
    if (
        stretch
        and all(m.state in world.numbers for m in stretch.moments)
        and not learner.world_changed
    ):
        first = stretch.moments[0]
        n = learner.settings.n if stretch.terminated else len(stretch.moments)
        return n, first.state, first.action if learns_q else None, stretch
    state = view.cursor or learner.state
    if not (actions := world.actions(state)):
        return None
    best = int(learner.tables.greedy[world.state_index(state)].argmax())
    return learner.settings.n, state, actions[best] if learns_q else None, None


def estimator_lines(found: Comparison, width: int, palette: Palette) -> list[Line]:
    name, exact = entry(found.state, found.action), "v" if found.action is None else "q"
    lines: list[Line] = [
        [
            (f"{name} = {num(found.current, 5)}", palette.estimate),
            (f"    exact {exact}π = {num(found.truth, 5)}    n = {found.n}", palette.text),
        ],
        BLANK,
    ]
    spread = max((e.variance for e in found.estimates if math.isfinite(e.variance)), default=0)
    rows: list[tuple[Sequence[str], Ink]] = [
        (("estimator", "this window", "mean", "bias", "variance"), palette.dim)
    ]
    for e in found.estimates:
        label = ESTIMATOR_LABELS.get(e.name, e.name)
        target = "–" if e.target is None else num(e.target, 5)
        rows.append(
            ((label, target, num(e.mean, 5), num(e.bias, 4), num(e.variance, 4)), palette.text)
        )
    table = _table(rows)
    room = min(40, width - width_of(table[0]) - 2)
    lines.append([*table[0], ("  s.d." * (room > 3), palette.dim)])
    for line, e in zip(table[1:], found.estimates, strict=True):
        share = min(1, math.sqrt(e.variance / spread)) if spread else 0
        lines.append(
            [*line, ("  " + "▆" * round(room * share), palette.ratio)] if room > 3 else line
        )

    lines += [BLANK, [("Error reduction (7.3), in the worst state", palette.title)]]
    if math.isnan(found.worst_error_now):
        endless = "From some state the present π never ends, so it has no exact values to compare."
        lines += prose(endless, width, palette, palette.warning)
    else:
        errors = (
            ("error of the present estimates", found.worst_error_now, palette.estimate),
            (
                f"error of the expected {found.n}-step return",
                found.worst_error_after,
                palette.accent,
            ),
            ("its bound, γⁿ × the present error", found.bound, palette.text),
        )
        lines += _table([((label, num(value, 5)), ink) for label, value, ink in errors])
    note = (
        "Mean and variance are exact: over all that b could do from here, with the present values "
        f"and policies held still. Bias is against {exact}π of the present π. A ratio on the error "
        "counts as the target old + ρ (G − old)."
    )
    if found.n == 1:
        note += " Raise n in the settings (s) to tell the estimators apart."
    return [*lines, BLANK, *prose(note, width, palette, palette.dim)]
