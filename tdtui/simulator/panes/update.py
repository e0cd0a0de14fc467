"""The update equation, in symbols and with this step's numbers beneath them."""

from itertools import pairwise
from typing import NamedTuple

from tdsim.methods.explanation import Rule, Task
from tdsim.records import Step, Update
from tdsim.runtime.settings import Settings
from tdtui.simulator.frame import Learner, View
from tdtui.simulator.panes.returns import why_no_update
from tdtui.simulator.panes.terms import target_name
from tdtui.terminal.boxes import first_that_fits, pane
from tdtui.terminal.canvas import Canvas, Ink, Line, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, entry, num, operand, plural, sub


class Piece(NamedTuple):
    symbol: str
    number: str
    ink: Ink


def pieces_of(
    step: Step | None, update: Update | None, settings: Settings, palette: Palette, digits: int = 4
) -> list[Piece]:
    """Without an update there are only the symbols."""
    letter = "Q" if settings.method.task is Task.CONTROL else "V"
    known = update or Update("", None, 0, 0, 0, 0, 0)
    time = "" if known.time is None or known.trace is not None else sub(known.time)
    table = sub(known.table) if known.table else ""
    own = f"Q{table}(S{time},A{time})" if letter == "Q" else f"V(S{time})"
    if settings.explanation.rule is Rule.TRACE or settings.method.task is Task.DYNAMIC_PROGRAMMING:
        own = "Q(s,a)" if letter == "Q" else "V(s)"

    def sign(text: str) -> Piece:
        return Piece(text, text, palette.text)

    head = [Piece(own, entry(known.state, known.action, known.table), palette.estimate), sign("←")]
    tail = [
        Piece("", "=", palette.text),
        Piece("", num(known.new, digits), palette.estimate.strong()),
    ]
    if settings.method.task is Task.DYNAMIC_PROGRAMMING:
        target = settings.explanation.target
        was = Piece("", f"(was {num(known.old, digits)})", palette.dim)
        return [*head, Piece(target, num(known.new, digits), palette.estimate.strong()), was]
    head += [Piece(letter + table, num(known.old, digits), palette.estimate), sign("+")]
    head += [Piece("α", num(known.alpha, digits), palette.text), sign("·")]
    if settings.explanation.rule is Rule.TRACE:
        delta = Piece("δ", operand(step.td_error or 0, digits) if step else "", palette.accent)
        trace = Piece("z", num(known.trace or 0, digits), palette.estimate)
        return [*head, delta, sign("·"), trace, *tail]
    if settings.explanation.rule is Rule.WEIGHTED_ERROR:
        head += [Piece("ρ", num(known.rho, digits), palette.ratio), sign("·")]
    name = target_name(step, update) if step and update else "G"
    error = [Piece(name, num(known.target, digits), palette.accent), sign("−")]
    error += [Piece(letter + table, operand(known.old, digits), palette.estimate)]
    return [*head, sign("["), *error, sign("]"), *tail]


def _lines(pieces: list[Piece], gap: str) -> tuple[Line, Line]:
    widths = [max(width_of(piece.symbol), width_of(piece.number)) for piece in pieces]
    sized = list(zip(pieces, widths, strict=True))
    return (
        [(pad(piece.symbol, width) + gap, piece.ink) for piece, width in sized],
        [(pad(piece.number, width) + gap, piece.ink) for piece, width in sized],
    )


def _improvement(step: Step, palette: Palette) -> tuple[Line, Line]:
    assert step.backup and step.backup.improved_policy
    shares = zip(step.backup.actions, step.backup.improved_policy, strict=True)
    chosen = " ".join(arrow(action.action) for action, share in shares if share)
    changes = plural(step.backup.policy_changes or 0, "state")
    return (
        [("π(s)", palette.estimate), (" ← argmax q(s,·)", palette.text)],
        [
            (f"π({step.state})", palette.estimate),
            (f" ← {chosen}", palette.estimate.strong()),
            (f"   {changes} changed in this sweep", palette.dim),
        ],
    )


def equation_lines(learner: Learner, view: View, width: int, palette: Palette) -> tuple[Line, Line]:
    step, update, settings = learner.last, learner.update(view.update), learner.last_settings
    if step and step.backup and update is None:
        return _improvement(step, palette)
    if update is None:
        pieces = [piece._replace(number="") for piece in pieces_of(None, None, settings, palette)]
        return _lines(pieces, " ")[0], [(why_no_update(step, settings), palette.dim)]
    for gap, digits in (("  ", 5), (" ", 4), (" ", 3)):
        lines = _lines(pieces_of(step, update, settings, palette, digits), gap)
        if width_of(lines[1]) + 24 * (gap == "  ") <= width:
            return lines
    if update.old == update.new:
        change = f" stays at {num(update.new)}"
    else:
        digits = next((d for d in range(4, 7) if num(update.old, d) != num(update.new, d)), 7)
        change = f" {num(update.old, digits)} ▸ {num(update.new, digits)}"
    symbols = [
        (piece.symbol + " ", piece.ink) for piece in pieces_of(step, update, settings, palette)
    ]
    return symbols[:-2], [
        (entry(update.state, update.action, update.table) + change, palette.estimate)
    ]


def numbers_line(learner: Learner, view: View, width: int, palette: Palette) -> Line:
    """The numbers alone, with no symbols above to line up with."""
    step, update, settings = learner.last, learner.update(view.update), learner.last_settings
    for digits in (4, 3) if update else ():
        first, *rest = pieces_of(step, update, settings, palette, digits)
        line = [(first.number, first.ink)]
        for before, piece in pairwise([first, *rest]):
            tight = before.number == "[" or piece.number == "]"
            line.append((" " * (not tight) + piece.number, piece.ink))
        if width_of(line) <= width:
            return line
    return equation_lines(learner, view, width, palette)[1]


def _robbins_monro(settings: Settings, palette: Palette) -> list[Line]:
    if settings.method.task is Task.DYNAMIC_PROGRAMMING:
        return []
    first, second = ("yes" if met else "no" for met in settings.alpha.robbins_monro)
    conditions = f"Σα infinite? {first}  Σα² finite? {second}"
    return [[(f"Robbins–Monro: {conditions}", palette.dim)], [(conditions, palette.dim)]]


def which_update(learner: Learner, view: View, palette: Palette) -> list[Line]:
    step = learner.last
    if step is None or len(step.updates) < 2:
        return []
    place = f"{view.update % len(step.updates) + 1} of {len(step.updates):,}"
    chip = palette.chip(palette.estimate)
    return [[(f" {place} ", chip), (" [ ] to walk through", palette.dim)], [(f" {place} ", chip)]]


def draw_update(canvas: Canvas, learner: Learner, view: View, palette: Palette) -> None:
    step, settings = learner.last, learner.last_settings
    if canvas.height < 4:
        end = canvas.line(1, 0, numbers_line(learner, view, canvas.width - 1, palette))
        places = which_update(learner, view, palette)
        canvas.right(0, first_that_fits(places, canvas.width - end - 3), 1)
        return
    explanation = settings.explanation
    improving = bool(step and step.backup and step.backup.improved_policy)
    title = [(f"Update ({'4.9' if improving else explanation.equation})", palette.title)]
    if not learner.planning:
        traced = settings.explanation.rule is Rule.TRACE
        letter = "Q" if learner.tables.learns_q else "V"
        text = f"δ = {explanation.target} − {letter}" if traced else f"G = {explanation.target}"
        title += [(" · ", palette.dim), (text, palette.accent)]
    aside, footer = which_update(learner, view, palette), _robbins_monro(settings, palette)
    if step and step.traces_cut:
        footer = [[(f"explored: {plural(step.traces_cut, 'trace')} cut", palette.warning)]]
    if aside and width_of(title) + width_of(aside[-1]) + 9 > canvas.width:
        aside, footer = [], aside
    inside = pane(canvas, palette, title, aside=aside, footer=footer)
    for y, line in enumerate(equation_lines(learner, view, inside.width + 1, palette)):
        last_text, last_ink = line[-1]
        inside.line(0, y, [*line[:-1], (last_text.rstrip(), last_ink)])
