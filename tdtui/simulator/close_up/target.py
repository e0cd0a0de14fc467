"""The sum that makes an update's target, in a line or two."""

import math
from collections.abc import Iterator
from itertools import pairwise

from tdsim.methods.explanation import Family, Rule
from tdsim.records import Backup, Step, Term, Update
from tdtui.simulator.close_up.nodes import is_plain_tree, nodes_of, ratios_of
from tdtui.simulator.panes.batch import MEAN_TARGET, mean_rows
from tdtui.simulator.panes.sweep import takes_best
from tdtui.simulator.panes.td_error import error_text
from tdtui.simulator.panes.terms import term_ink, term_rows, why_no_update
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Ink, Line, Span, width_of, wrap, wrap_line
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import num, operand

MOST_WRITTEN_OUT = 24  # terms


def _added(terms: list[Line], palette: Palette, sign: str = "+") -> list[Line]:
    return [
        [(f" {sign} " if place else " = ", palette.text), *term] for place, term in enumerate(terms)
    ]


def _product(term: Term, first: bool, palette: Palette) -> Line:
    weight = "" if term.weight == 1 else f"{(num if first else operand)(term.weight)}·"
    value = (num if first and not weight else operand)(term.value)
    return [(weight, palette.text), (value, term_ink(term, palette))]


def _by_level(subject: Subject) -> list[Line]:
    """A tree's target, a step at a time: the chances so far × (its reward + γ × the next sum)."""
    palette, gamma, ink = subject.palette, subject.settings.gamma, subject.palette.text
    terms: list[Line] = []
    factors: list[float] = []
    for node, after in pairwise(nodes_of(subject)):
        if node.onward == 0:
            break
        factors += [] if node.onward is None else [gamma * node.onward]
        inside: list[Span] = [(num(node.reward or 0), palette.reward)]
        for total in after.leaves[-1:]:
            inside.append((" + " + f"{num(gamma)}·" * (gamma != 1), ink))
            inside.append((operand(total.value), palette.bootstrap))
        shown = factors if len(factors) <= 2 else [math.prod(factors)]
        weight = "".join(f"{num(factor)}·" for factor in shown), palette.ratio
        terms.append([weight, ("[", ink), *inside, ("]", ink)] if factors else inside)
    return _added(terms, palette)


def _sums(subject: Subject, update: Update) -> Iterator[list[Line]]:
    """The terms with their weights, and then merged more and more."""
    palette, terms = subject.palette, [term for term in update.terms if term.weight]
    if [term.weight for term in terms] == [1] and subject.explanation.rule is not Rule.TRACE:
        yield []  # it would only say the result twice
    if is_plain_tree(update) and not update.ratios:
        yield _by_level(subject)
    if len(terms) <= MOST_WRITTEN_OUT:
        yield _added([_product(term, term is terms[0], palette) for term in terms], palette)
    for room in (len({term.kind for term in terms}), 2):
        rows = term_rows(update, subject.settings.gamma, room, palette)
        yield _added(
            [[(row.value, row.ink), (f" ({row.label})", palette.dim)] for row in rows], palette
        )
    yield []


def _backup_sums(backup: Backup, palette: Palette) -> Iterator[list[Line]]:
    if takes_best(backup):
        yield [[(f" = max({', '.join(num(action.q) for action in backup.actions)})", palette.text)]]
    else:
        used = [action for action in backup.actions if action.pi]
        yield _added(
            [[(f"{num(a.pi or 0, 3)}·{operand(a.q)}", palette.text)] for a in used], palette
        )
    yield []


def _fitted(
    head: Line,
    formula: str,
    sums: Iterator[list[Line]],
    result: Span,
    rows: int,
    width: int,
    ink: Ink,
) -> list[Line]:
    """With the formula and the fullest sum that fit."""
    indent = [(" " * min(width_of(head), width // 10), ink)]
    for terms in sums:
        numbers, named = (
            [*terms, [(" = ", ink), result]],
            [*head, (f" = {formula}" * bool(formula), ink)],
        )
        versions: tuple[list[Line], ...] = (
            [[span for piece in (named, *numbers) for span in piece]],
            [named, *wrap_line([indent, *numbers], width, indent)],
            wrap_line([head, *numbers], width, indent),
        )
        for lines in versions:
            if len(lines) <= rows and max(map(width_of, lines)) <= width:
                return lines
    return lines


def target_lines(subject: Subject, width: int, rows: int) -> list[Line]:
    step, update, palette, explanation = (
        subject.step,
        subject.update,
        subject.palette,
        subject.explanation,
    )
    if step and step.backup and not update:
        return [[("π now takes the actions with the largest q", palette.text)]]
    if step is None or update is None:
        return [
            [(text, palette.dim)] for text in wrap(why_no_update(step, subject.settings), width)
        ]
    accent, weighted = palette.accent.strong(), explanation.rule is Rule.WEIGHTED_ERROR
    if step.batch:
        head = [(f"mean target {MEAN_TARGET}", accent)]
        means = (
            _added([[(r.value, r.ink), (f" ({r.label})", palette.dim)] for r in parts], palette)
            for parts in (mean_rows(update, room, palette) for room in (6, 3, 0))
        )
        return _fitted(head, "", means, (num(update.target), accent), rows, width, palette.text)
    if explanation.rule is Rule.TRACE:
        less = [(" − ", palette.text), (operand(step.estimate or 0), palette.estimate)]
        sums = ([*terms, less] for terms in _sums(subject, update) if terms)
        formula = f"{explanation.target} − {subject.letter}"
        return _fitted(
            [("TD error δ", accent)],
            formula,
            sums,
            (error_text(step), accent),
            rows,
            width,
            palette.text,
        )
    formula, result = explanation.target, (num(update.target), accent)
    if step.backup:
        formula = "max q" if takes_best(step.backup) else "Σ π q"
    terms = _backup_sums(step.backup, palette) if step.backup else _sums(subject, update)
    lines = _fitted(
        [("target G", accent)], formula, terms, result, max(1, rows - weighted), width, palette.text
    )
    return lines + _ratio_line(subject, step, update, width) if weighted else lines


def _ratio_line(subject: Subject, step: Step, update: Update, width: int) -> list[Line]:
    palette, ink = subject.palette, subject.palette.ratio
    ratios = ratios_of(subject, update)
    factors: list[Line] = [[(num(ratio.rho), ink)] for ratio in ratios]
    if subject.explanation.family is Family.WHOLE_RETURN:
        rest = (update.rho / r.rho for r in ratios[-1:] if r.rho and r.time < step.t)
        factors += [[(num(rho), ink), (" (later steps)", palette.dim)] for rho in rest]
    products = [_added(factors, palette, "×")] * (len(factors) > 1)
    result = num(update.rho), ink.strong()
    return _fitted(
        [("ratio  ρ", ink.strong())],
        "product of π/b" * bool(products),
        iter([*products, []]),
        result,
        1,
        width,
        palette.text,
    )
