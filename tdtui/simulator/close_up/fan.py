"""The backup diagram of dynamic programming: a state, its actions, and their outcomes."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import combinations_with_replacement

from tdsim.model.world import Outcome
from tdsim.records import ActionBackup, Backup, Step
from tdtui.simulator.panes.sweep import is_best, takes_best
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, Line, Span, clip, pad, width_of, wrap_line
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, brief, num, operand, plural

CARD, STEM = 11, 2


class Detail(Enum):
    """How an action's outcomes are written."""

    FULL = auto()  # each on its own row
    TERSE = auto()
    NONE = auto()


def _outcome(outcome: Outcome, value: float, terse: bool, palette: Palette) -> list[Span]:
    digits = 3 if terse else 4
    certain = outcome.probability == 1
    chance = (
        ""
        if certain
        else f"{brief(outcome.probability, 3)}("
        if terse
        else f"{num(outcome.probability, 3)} × ("
    )
    ahead = (
        ("0", palette.dim)
        if outcome.terminated
        else (operand(value, digits), palette.bootstrap.strong())
    )
    name = f" {outcome.next_state}{', the end' * outcome.terminated}" * (certain or not terse)
    return [
        (chance, palette.text),
        (num(outcome.reward, digits), palette.reward),
        ("+γ·" if terse and not certain else " + γ·", palette.text),
        ahead,
        (")" * (not certain), palette.text),
        (name, palette.dim),
    ]


def _action_rows(
    backup: Backup, action: ActionBackup, detail: Detail, width: int, palette: Palette
) -> list[Line]:
    names = min(10, max(width_of(arrow(each.action)) for each in backup.actions))
    digits = max(len(num(each.q)) for each in backup.actions)
    used = is_best(backup, action.q) if takes_best(backup) else bool(action.pi)
    why = "max" * used if takes_best(backup) else f"π {brief(action.pi or 0, 4)}"
    head: list[Span] = [
        (f"● {pad(arrow(action.action), names)} ", palette.text.strong(used)),
        (
            why.ljust(4 if takes_best(backup) else 7),
            palette.accent if takes_best(backup) else palette.text,
        ),
        (f"q {num(action.q):>{digits}}", palette.accent.strong() if used else palette.dim),
    ]
    terms = [
        [(" + " if i else " = ", palette.dim), *_outcome(*each, detail is Detail.TERSE, palette)]
        for i, each in enumerate(action.outcomes)
    ]
    if detail is Detail.NONE:
        return [head]
    indent = (" " * width_of(head), palette.text)
    if detail is Detail.TERSE:
        return wrap_line([head, *terms], width - 2, [indent])
    return [[*(head if i == 0 else [indent]), *term] for i, term in enumerate(terms)]


def _forked(groups: list[list[Line]], gap: int, palette: Palette) -> list[Line]:
    """Each group of rows on a branch of its own."""
    lines: list[Line] = []
    for place, rows in enumerate(groups):
        first, last = place == 0, place == len(groups) - 1
        fork = "──" if first and last else "╭─" if first else "╰─" if last else "├─"
        rows = rows + [()] * (gap * (not last))
        lines += [
            [(fork if i == 0 else "  " if last else "│ ", palette.dim), *row]
            for i, row in enumerate(rows)
        ]
    return lines


def _versions(backup: Backup, width: int, rows: int, palette: Palette) -> Iterator[list[Line]]:
    """From the fullest to the one with only the actions that matter most."""
    ranked = sorted(backup.actions, key=lambda action: (-(action.pi or 0), -action.q))
    for best, others in combinations_with_replacement(Detail, 2):
        # Where actions must be left out, the best one's outcomes take some of their rows.
        kept = rows - 1 - (len(ranked[0].outcomes) - 1) * (best is not Detail.NONE)
        shown = ranked if len(ranked) <= rows else ranked[: max(0, kept)]
        groups = [
            _action_rows(backup, each, best if each is ranked[0] else others, width, palette)
            for each in backup.actions
            if each in shown
        ]
        if left_out := len(ranked) - len(shown):
            groups.append([[(" " + plural(left_out, "more action"), palette.dim)]])
        yield from (_forked(groups, gap, palette) for gap in (1, 0))


def fan_lines(backup: Backup, width: int, rows: int, palette: Palette) -> list[Line]:
    for lines in _versions(backup, width, max(1, rows), palette):
        if len(lines) <= rows and max(map(width_of, lines)) <= width:
            break
    return lines


def draw_fan(canvas: Canvas, subject: Subject, step: Step, backup: Backup) -> None:
    palette, narrow = subject.palette, canvas.width < 56
    room = canvas.width - (1 if narrow else CARD + STEM)
    lines = fan_lines(backup, room, canvas.height - narrow, palette)
    longest, top = max(map(width_of, lines)), (canvas.height - len(lines) - narrow) // 2
    texts = [clip(step.state, CARD), *(brief(u.new, CARD) for u in step.updates), "updated"]
    if narrow:  # the state stands above its actions
        canvas.put(0, top, f" {' '.join(texts)} ", palette.updated)
        canvas.lines(top + 1, lines, 1)
        canvas.put(1, top + 1, "├" if len(backup.actions) > 1 else "╰", palette.dim)
        return
    x = max(0, (canvas.width - CARD - STEM - longest) // 2)
    forks = [y for y, line in enumerate(lines) if "─" in line[0][0]]
    middle = top + forks[-1] // 2
    card = canvas.part(x, max(0, min(middle - 1, canvas.height - 3)), CARD, 3)
    card.fill(palette.updated)
    for y, text in enumerate(texts):
        card.centre(y, [(text, palette.updated)])
    canvas.lines(top, lines, x + CARD + STEM)
    joint = {"│": "┤", "├": "┼", "╭": "┬"}.get(lines[middle - top][0][0][0], "─")
    canvas.put(x + CARD, middle, "─" * STEM + joint, palette.dim)
