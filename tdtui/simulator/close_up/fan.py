"""The backup diagram of dynamic programming: a state, its actions, and their outcomes."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from tdsim.model.world import Outcome
from tdsim.records import ActionBackup, Backup, Step
from tdtui.simulator.close_up.outcomes import Outcomes
from tdtui.simulator.panes.sweep import is_best, takes_best
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, Line, Span, clip, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, brief, num, operand, plural

CARD, STEM, FORK = 11, 2, 2


def _used(backup: Backup, action: ActionBackup) -> bool:
    return is_best(backup, action.q) if takes_best(backup) else bool(action.pi)


def _head(
    backup: Backup, action: ActionBackup, palette: Palette, names: int, digits: int
) -> list[Span]:
    """The action, why it counts, and its q. The first and the last have these widths."""
    used = _used(backup, action)
    why = (f"π {brief(action.pi or 0, 4)}".ljust(7), palette.text)
    return [
        (f"● {pad(arrow(action.action), names)} ", palette.text.strong(used)),
        (("max" * used).ljust(4), palette.accent) if takes_best(backup) else why,
        (f"q {num(action.q):>{digits}}", palette.accent.strong() if used else palette.dim),
    ]


def _outcome(outcome: Outcome, value: float, palette: Palette) -> list[Span]:
    uncertain, ends = outcome.probability != 1, outcome.terminated
    return [
        (f"{num(outcome.probability)} × (" * uncertain, palette.text),
        (num(outcome.reward), palette.reward),
        (" + γ·", palette.text),
        ("0", palette.dim) if ends else (operand(value), palette.bootstrap.strong()),
        (")" * uncertain, palette.text),
        (f" {outcome.next_state}{', the end' * ends}", palette.dim if ends else palette.bootstrap),
    ]


def _sum_rows(head: Line, action: ActionBackup, beside: bool, palette: Palette) -> list[Line]:
    """A row for each outcome. The first stands beside the action's q, or else below it."""
    indent = [(" " * width_of(head) * beside, palette.text)]
    terms = [
        [(" + " if place else " = ", palette.dim), *_outcome(*each, palette)]
        for place, each in enumerate(action.outcomes)
    ]
    first = [*head, *terms.pop(0)] if beside else head
    return [first, *([*indent, *term] for term in terms)]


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


def _versions(subject: Subject, backup: Backup, rows: int) -> Iterator[list[Line]]:
    """From the clearest to the one with only the actions that matter most."""
    palette, actions = subject.palette, backup.actions
    uncertain = any(len(action.outcomes) > 1 for action in actions)
    names = min(10, max(width_of(arrow(each.action)) for each in actions))
    digits = max(len(num(each.q)) for each in actions)
    head = partial(_head, backup, palette=palette, names=names, digits=digits)
    left = FORK + width_of(head(actions[0]))
    if uncertain and len(actions) <= rows:
        table = Outcomes(backup, subject.settings.gamma, palette)
        groups: list[list[Line]] = [
            [[*head(a), *table.chances(a, _used(backup, a))]] for a in actions
        ]
        heading = table.heading(left)
        for above in ([*heading, ()], heading, heading[:-1]):
            yield [*above, *_forked(groups, 0, palette)]

    form = (
        "chance × (reward + γ·V) of next state" if uncertain else "reward + γ·V read in next state"
    )
    ranked = sorted(actions, key=lambda action: (-(action.pi or 0), -action.q))
    for summed, beside in product((ranked, ranked[:1], []), (True, False)):
        key = [(" " * ((left + 3) * beside) + form, palette.dim)]
        extra = sum(len(action.outcomes) - beside for action in summed[:1])
        shown = ranked if len(ranked) <= rows else ranked[: max(0, rows - 2 - extra)]
        groups = [
            _sum_rows(head(action), action, beside, palette) if action in summed else [head(action)]
            for action in actions
            if action in shown
        ]
        if left_out := len(ranked) - len(shown):
            groups.append([[(" " + plural(left_out, "more action"), palette.dim)]])
        yield from ([key, *_forked(groups, gap, palette)] for gap in (1, 0) if summed)
        yield _forked(groups, 0, palette)


def fan_lines(subject: Subject, backup: Backup, width: int, rows: int) -> list[Line]:
    for lines in _versions(subject, backup, max(1, rows)):
        if len(lines) <= rows and max(map(width_of, lines)) <= width:
            break
    return lines


def draw_fan(canvas: Canvas, subject: Subject, step: Step, backup: Backup) -> None:
    palette, narrow = subject.palette, canvas.width < 56
    room = canvas.width if narrow else canvas.width - CARD - STEM
    lines = fan_lines(subject, backup, room, canvas.height - narrow)
    longest, top = max(map(width_of, lines)), max(0, canvas.height - len(lines) - narrow) // 2
    texts = [clip(step.state, CARD), *(brief(u.new, CARD) for u in step.updates), "updated"]
    if narrow:  # the state stands above its actions
        canvas.put(0, top, f" {' '.join(texts)} ", palette.updated)
        canvas.lines(top + 1, lines)
        return
    x = max(0, (canvas.width - CARD - STEM - longest) // 2)
    forks = [y for y, line in enumerate(lines) if line and "─" in line[0][0]]
    middle = top + (forks[0] + forks[-1]) // 2
    card = canvas.part(x, max(0, min(middle - 1, canvas.height - 3)), CARD, 3)
    card.fill(palette.updated)
    for y, text in enumerate(texts):
        card.centre(y, [(text, palette.updated)])
    canvas.lines(top, lines, x + CARD + STEM)
    joint = {"│": "┤", "├": "┼", "╭": "┬"}.get(lines[middle - top][0][0][0], "─")
    canvas.put(x + CARD, middle, "─" * STEM + joint, palette.dim)
