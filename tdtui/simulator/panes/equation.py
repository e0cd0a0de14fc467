"""The update rule in symbols, with this step's numbers lined up beneath them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from tdsim.methods.explanation import Family, Rule
from tdsim.records import Backup, Step, Update
from tdtui.simulator.panes.batch import MEAN_TARGET
from tdtui.simulator.panes.terms import (
    is_one_step,
    reads_estimate,
    target_name,
    term_ink,
    term_symbol,
    why_no_update,
)
from tdtui.simulator.subject import Subject
from tdtui.terminal.boxes import first_that_fits
from tdtui.terminal.canvas import Ink, Line, pad, width_of
from tdtui.terminal.symbols import arrow, digits_apart, entry, num, operand, sub, telling_apart

NO_UPDATE = Update("", None, 0, 0, 0, 0, 0)


class Piece(NamedTuple):
    symbol: str
    number: str
    ink: Ink
    tight: bool = False  # no space before it


def _is_plain(subject: Subject, update: Update) -> bool:
    """Whether the target is short enough to be written out inside the rule."""
    one_step = subject.explanation.family is Family.ONE_STEP and is_one_step(update)
    weights = (subject.settings.gamma if reads_estimate(term) else 1 for term in update.terms)
    return one_step and all(t.weight == w for t, w in zip(update.terms, weights, strict=True))


def _target(subject: Subject, update: Update, digits: int, written_out: bool) -> list[Piece]:
    palette = subject.palette
    if subject.settings.batch:
        return [Piece(MEAN_TARGET, num(update.target, digits), palette.accent, True)]
    if not (written_out and _is_plain(subject, update)):
        return [Piece(target_name(update), num(update.target, digits), palette.accent, True)]
    if not update.terms:
        return [Piece(subject.explanation.target, "", palette.accent, True)]
    pieces: list[Piece] = []
    for term in update.terms:
        first, discounted = not pieces, reads_estimate(term)
        pieces += [Piece("+", "+", palette.text)] * (not first)
        pieces += [Piece("γ ", f"{num(term.weight, digits)}·", palette.text)] * discounted
        number = (num if first else operand)(term.value, digits)
        pieces.append(
            Piece(term_symbol(term, update), number, term_ink(term, palette), first or discounted)
        )
    return pieces


def rule_pieces(subject: Subject, digits: int = 4, *, written_out: bool = False) -> list[Piece]:
    """From the entry to the result. Without an update, only the symbols mean anything."""
    step, update, palette = subject.step, subject.update or NO_UPDATE, subject.palette
    rule, letter = (
        subject.explanation.rule,
        subject.letter + sub(update.table or 0) * bool(update.table),
    )
    own = letter + ("(S,A)" if subject.letter == "Q" else "(S)")
    own = letter + own[len(letter) :].lower() if rule in (Rule.TRACE, Rule.ASSIGNMENT) else own
    again = own if written_out else letter

    def sign(text: str, tight: bool = False) -> Piece:
        return Piece(text, text, palette.text, tight)

    def factor(symbol: str, value: float, ink: Ink) -> Piece:
        return Piece(f"{symbol} ", f"{operand(value, digits)}·", ink, symbol[0] != "α")

    pieces = [
        Piece(own, entry(update.state, update.action, update.table), palette.estimate),
        sign("←"),
    ]
    result = Piece("", num(update.new, digits), palette.estimate.strong())
    if rule is Rule.ASSIGNMENT:
        was = "{}  (it was {})".format(*telling_apart(update.new, update.old))
        return [*pieces, Piece(subject.explanation.target, was, palette.accent)]
    pieces += [Piece(again, num(update.old, digits), palette.estimate), sign("+")]
    pieces.append(factor("αN" if subject.settings.batch else "α", update.alpha, palette.text))
    if rule is Rule.TRACE:
        pieces.append(factor("δ", (step and step.td_error) or 0, palette.accent))
        pieces.append(Piece("z", operand(update.trace or 0, digits), palette.estimate, True))
        if update.correction is not None:
            pieces += [sign("+"), Piece("c", operand(update.correction, digits), palette.ratio)]
    else:
        pieces += [factor("ρ", update.rho, palette.ratio)] * (rule is Rule.WEIGHTED_ERROR)
        pieces += [sign("[", True), *_target(subject, update, digits, written_out), sign("−")]
        pieces += [Piece(again, operand(update.old, digits), palette.estimate), sign("]", True)]
    return [*pieces, Piece("", "=", palette.text), result]


def _line(pieces: list[Piece], texts: list[str]) -> Line:
    while texts and not texts[-1].strip():
        texts = texts[:-1]
    spans = zip(pieces, texts, strict=False)
    return [(" " * (i > 0 and not p.tight) + text, p.ink) for i, (p, text) in enumerate(spans)]


def _symbols(pieces: list[Piece]) -> Line:
    return _line(pieces, [piece.symbol for piece in pieces])


def _numbers(pieces: list[Piece]) -> Line:
    return _line(pieces, [piece.number for piece in pieces])


def _aligned(pieces: list[Piece]) -> list[Line]:
    widths = [max(width_of(piece.symbol), width_of(piece.number)) for piece in pieces]
    rows = ([piece.symbol for piece in pieces], [piece.number for piece in pieces])
    return [
        _line(pieces, [pad(text, w) for text, w in zip(row, widths, strict=True)]) for row in rows
    ]


def symbols_line(subject: Subject, width: int) -> Line:
    if subject.step and subject.step.backup and subject.update is None:
        return [("π(s)", subject.palette.estimate), (" ← argmax q(s,·)", subject.palette.text)]
    for written_out in (True, False):
        pieces = rule_pieces(subject, written_out=written_out)
        if width_of(line := _symbols(pieces)) <= width:
            break
    return line


def definition_of(subject: Subject, symbols: Line) -> Line:
    """What G or δ stands for, if the rule leaves that unsaid."""
    explanation, used = subject.explanation, [text.strip() for text, _ in symbols]
    if explanation.rule is Rule.TRACE:
        return [(f"δ = {explanation.target} − {subject.letter}", subject.palette.accent)]
    if subject.settings.batch:
        return [(f"{MEAN_TARGET} = mean of {explanation.target}", subject.palette.accent)]
    named = any(text.startswith("G") for text in used)
    return [(f"G = {explanation.target}", subject.palette.accent)] * named


def general_rule(subject: Subject, width: int) -> Line:
    """The method's rule in one row, as it is for any step and not only for the one on show."""
    if subject.explanation.rule is not Rule.TRACE:  # whose symbols come from an update
        subject = replace(subject, learner=replace(subject.learner, last=None))
    full = _symbols(rule_pieces(subject, written_out=True))
    short = [(re.sub(r"^( ?[VQ])\((S|S,A|s|s,a)\)$", r"\1", text), ink) for text, ink in full]
    meaning = definition_of(subject, full)
    gap = [("   " * bool(meaning), subject.palette.text)]
    target = meaning or [(f"G = {subject.explanation.target}", subject.palette.accent)]
    return first_that_fits(
        [[*full, *gap, *meaning], [*short, *gap, *meaning], target, short], width
    )


def improved_actions(backup: Backup) -> str:
    shares = zip(backup.actions, backup.improved_policy or (), strict=True)
    return " ".join(arrow(action.action) for action, share in shares if share)


def _without_update(subject: Subject, step: Step | None, width: int) -> Line:
    if step and step.backup:
        chosen = f"π({step.state}) ← {improved_actions(step.backup)}"
        return [(chosen, subject.palette.estimate.strong())]
    reason = why_no_update(step, subject.settings)
    return [(reason if len(reason) <= width else reason.split(". ")[0], subject.palette.dim)]


def direction(update: Update) -> str:
    return "stays" if update.new == update.old else "rises" if update.new > update.old else "falls"


def change_line(update: Update, ink: Ink) -> Line:
    old, new = telling_apart(update.old, update.new)
    change = (" stays at ", new) if update.old == update.new else (f" {old} ▸ ", new)
    return [
        (entry(update.state, update.action, update.table) + change[0], ink),
        (change[1], ink.strong()),
    ]


def _forms(subject: Subject, update: Update, width: int) -> Iterator[list[Line]]:
    """Ways to write it all, the clearest first."""
    enough = min(6, digits_apart(update.old, update.new))
    symbols, change = symbols_line(subject, width), change_line(update, subject.palette.estimate)
    for written_out in (True, False):
        yield from (_aligned(rule_pieces(subject, d, written_out=written_out)) for d in (enough, 4))
    for digits, ways in ((4, (True, False)), (3, (False,))):
        sums = [rule_pieces(subject, digits, written_out=way) for way in ways]
        for pieces in sums:
            yield [_symbols(pieces), _numbers(pieces)]
        for pieces in sums:
            middle = _numbers(pieces[1:-2])  # empty for a sweep, whose sum is in another pane
            yield [_symbols(pieces), *[middle] * bool(middle), change]
    yield [symbols, change]


def _first_form(subject: Subject, width: int, rows: int, first: int = 0) -> tuple[int, list[Line]]:
    """The clearest that fits, and its place among the forms."""
    forms = enumerate(_forms(subject, subject.update or NO_UPDATE, width))
    for form in islice(forms, first, None):
        if len(form[1]) <= max(rows, 2) and all(width_of(line) <= width for line in form[1]):
            break
    return form


def equation_lines(subject: Subject, width: int, rows: int = 2) -> list[Line]:
    """The symbols and then the numbers, in at most so many rows. Compared rules look alike."""
    if subject.update is None:
        return [symbols_line(subject, width), _without_update(subject, subject.step, width)][-rows:]
    rivals = [replace(subject, learner=each) for each in subject.compared if each.updates]
    first = max((_first_form(rival, width, rows)[0] for rival in rivals), default=0)
    return _first_form(subject, width, rows, first)[1][-rows:]
