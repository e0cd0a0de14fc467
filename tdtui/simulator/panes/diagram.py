"""The backup diagram of the update on show, lying on its side, with live numbers.

As in the book, ○ is a state, ● an action and ■ the end of the episode.
"""

from dataclasses import dataclass, field

from tdsim.records import Backup, Step, Term, Update
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.panes.returns import why_no_update
from tdtui.simulator.panes.terms import term_ink
from tdtui.terminal.boxes import pane
from tdtui.terminal.canvas import Canvas, Line, Span, clip, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, entry, fit, num, operand, plural, sub

NARROWEST, WIDEST, GAP = 12, 24, 9


@dataclass
class Node:
    state: str
    time: int | None
    action: str | None = None
    explored: bool = False
    reward: float | None = None  # the one that follows
    terminal: bool = False
    cut: bool = False
    notes: list[Span] = field(default_factory=list)


def _spine(step: Step, update: Update | None) -> list[Node]:
    if update and (update.planned or update.terms[-1].kind == "return" or not _in(step, update)):
        first = Node(update.state, update.time, update.action, reward=update.terms[0].value)
        ahead = update.terms[-1]
        return [first, Node(ahead.state, ahead.time, terminal=len(update.terms) == 1)]
    since = update.time if update and update.time is not None else 0
    moments = [moment for moment in step.window if moment.time >= since]
    nodes = [Node(m.state, m.time, m.action, m.explored, m.reward) for m in moments]
    last = Node(step.next_state or "", step.t + 1, step.next_action, step.next_explored)
    last.terminal = step.terminated
    return [*nodes, last]


def _in(step: Step, update: Update) -> bool:
    return update.time is not None and update.time >= step.window[0].time


def _term_note(term: Term) -> str:
    weighted = f"{num(term.weight, 3)}·{operand(term.value, 3)}"
    if term.kind == "leaf":
        return f"├{arrow(term.action or '')} {weighted}"
    if term.kind == "control":
        return f"cv {weighted}"
    name = {"mean Q": "V̄", "other Q": "Q", "return": "G"}.get(term.kind, term.kind)
    return f"{name} {num(term.value)}"


def _annotate(nodes: list[Node], step: Step, update: Update, palette: Palette) -> None:
    at = {node.time: node for node in nodes}
    own = step.estimate if update.trace is not None else update.old
    nodes[0].notes.append((f"{'Q' if update.action else 'V'} {num(own or 0)}", palette.estimate))
    for ratio in update.ratios:
        if node := at.get(ratio.time):
            node.notes.append((f"π {fit(ratio.pi, 4, 3)} b {fit(ratio.b, 4, 3)}", palette.text))
            node.notes.append((f"ρ {num(ratio.rho, 3)}", palette.ratio))
    for time, weight in update.branches:
        at[time].cut = weight == 0
        text = f"on ×{num(weight, 3)}" if weight else "✂ cut: π = 0"
        at[time].notes.append((text, palette.ratio if weight else palette.warning))
    for term in update.terms:
        if term.kind != "reward":
            ink = palette.dim if term.weight == 0 else term_ink(term, palette)
            at.get(term.time, nodes[-1]).notes.append((_term_note(term), ink))


def _draw_node(canvas: Canvas, node: Node, *, last: bool, live: bool, palette: Palette) -> None:
    ink = palette.text if live else palette.border
    time = "" if node.time is None else f"S{sub(node.time)} "
    name = time + node.state if width_of(time + node.state) < canvas.width else node.state
    canvas.put(0, 0, clip(name, canvas.width - 1), palette.dim if live else ink)
    x = canvas.put(0, 1, "■" if node.terminal else "○", ink)
    if node.action:
        x = canvas.put(x, 1, "─●", ink)
        label = clip(arrow(node.action), 5) + "!" * node.explored
        x = canvas.put(x, 1, label, palette.warning if node.explored else ink.strong())
    if not last and node.reward is not None:
        reward, onward = f" {num(node.reward, 3)} ", live and not node.cut
        canvas.put(
            x, 1, ("─" if onward else "┄") * (canvas.width - x), ink if onward else palette.border
        )
        left = x + max(1, (canvas.width - x - len(reward)) // 2)
        canvas.put(left, 1, reward, palette.reward if onward else palette.border)
    notes, room = node.notes, canvas.height - 2
    if len(notes) > room > 0:
        notes = [*notes[: room - 1], (f"{len(notes) - room + 1} more (w)", palette.dim)]
    for y, (text, note_ink) in enumerate(notes, 2):
        canvas.put(0, y, clip(text, canvas.width - (not last)), note_ink)


def _draw_spine(canvas: Canvas, nodes: list[Node], palette: Palette) -> None:
    shown: list[Node | None] = list(nodes)
    needs = [max(NARROWEST, *(width_of(text) + 1 for text, _ in n.notes), 0) for n in nodes]
    each, room = max(needs[:-1]), canvas.width - needs[-1] + 1
    if sum(needs[:-1]) > room and len(nodes) > 2:
        shown = [*nodes[: max(1, (room - GAP) // each)], None, nodes[-1]]
    gaps = len(shown) - sum(node is not None for node in shown)
    widths = [min(WIDEST, (room - GAP * gaps) // (len(shown) - gaps - 1))] * len(shown)
    if sum(needs[:-1]) <= room < (len(nodes) - 1) * each:  # they fit only at their own widths
        widths = needs
    cut = next((node.time for node in nodes if node.cut), None)
    x = 0
    for node, width in zip(shown, widths, strict=True):
        if node is None:
            canvas.put(x, 0, f"{len(nodes) - len(shown) + 1} more", palette.dim)
            x = canvas.put(x, 1, "┄" * GAP, palette.dim)
            continue
        live = cut is None or (node.time or 0) <= cut
        last = node is nodes[-1]
        place = canvas.part(x, 0, canvas.width if last else width, canvas.height)
        _draw_node(place, node, last=last, live=live, palette=palette)
        x += width


def bellman_lines(backup: Backup, palette: Palette, width: int = 10**6) -> list[Line]:
    """For each action its outcomes and their sum, on as many lines of this width as it takes."""
    lines: list[list[Span]] = []
    names = max(width_of(arrow(action.action)) for action in backup.actions)
    for index, action in enumerate(backup.actions):
        only, last = len(backup.actions) == 1, index == len(backup.actions) - 1
        fork = "○──" if only else "○┬─" if index == 0 else " ╰─" if last else " ├─"
        head = f"{fork}●{arrow(action.action).ljust(names)} "
        lines.append([(head, palette.text), (f"q {num(action.q):>7} = ", palette.accent)])
        for position, (outcome, value) in enumerate(action.outcomes):
            chance = "" if outcome.probability == 1 else f"{num(outcome.probability, 3)}·"
            term = [(" + " * (position > 0) + chance + "[", palette.text)]
            term += [(num(outcome.reward), palette.reward), (" + γ·", palette.text)]
            term += [(operand(value), palette.bootstrap), (f" {outcome.next_state}", palette.dim)]
            if position and width_of(lines[-1] + term) >= width:
                lines.append([((" " if last else " │").ljust(len(head) + 9), palette.text)])
            lines[-1] += [*term, ("]", palette.text)]
    return list(lines)


def draw_diagram(canvas: Canvas, learner: Learner, view: View, palette: Palette) -> None:
    step, update = learner.last, learner.update(view.update)
    key = [
        ("○ state  ● action  ", palette.dim),
        ("!", palette.warning),
        (" exploratory", palette.dim),
    ]
    aside = [[("planned, from the model", palette.estimate)]] if update and update.planned else []
    inside = pane(canvas, palette, "Backup diagram", aside=aside, footer=[key])
    if step is None:
        inside.paragraph(0, why_no_update(step, learner.settings), palette.dim)
    elif step.backup:
        lines = bellman_lines(step.backup, palette, inside.width)
        if len(lines) > inside.height:
            lines = bellman_lines(step.backup, palette)
        if len(lines) > inside.height:
            hidden = plural(len(lines) - inside.height + 1, "more action")
            lines = [*lines[: inside.height - 1], [(f" ╰─ {hidden} (w)", palette.dim)]]
        for y, line in enumerate(lines):
            inside.line(0, y, line)
    else:
        nodes = _spine(step, update)
        if update:
            _annotate(nodes, step, update, palette)
        traced = update is not None and update.trace is not None
        top = inside.height >= 9 or (inside.height >= 7 and all(len(n.notes) < 3 for n in nodes))
        _draw_spine(inside.part(0, top, inside.width, inside.height - top - traced), nodes, palette)
        if traced:
            strongest = sorted(step.updates, key=lambda each: -(each.trace or 0))[:12]
            listed = (f"{entry(u.state, u.action)[1:]} {fit(u.trace or 0, 4)}" for u in strongest)
            head = (f"{plural(len(step.updates), 'trace')} z: ", palette.dim)
            inside.line(0, inside.height - 1, [head, ("  ".join(listed), palette.estimate)])
