"""The arithmetic of an update, from the engine's own record of it."""

import math
from collections.abc import Sequence

from tdsim.methods.explanation import Rule
from tdsim.records import ActionBackup, Term, TermKind, Update
from tdtui.questions.layout import folded
from tdtui.questions.lookahead import NextUpdate
from tdtui.questions.worksheet import name_of
from tdtui.simulator.panes.terms import term_ink, term_name
from tdtui.terminal.canvas import Line, Span
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, num, operand, sub


def _digits(ahead: NextUpdate) -> int:
    """As many as the answer has, in every number, so that the sums add up as they are written."""
    return ahead.digits + 1


def _product(weight: float, value: float, digits: int) -> str:
    number = operand(value, digits)
    return number if weight == 1 else f"{operand(weight, digits)}·{number}"


def _sum(head: str, parts: list[Span], total: float, digits: int, palette: Palette) -> Line:
    spans = [span for part in parts for span in ((" + ", palette.text), part)][1:]
    result = (num(total, digits), palette.accent.strong())
    if [text.strip("()") for text, _ in spans] in ([], [result[0]]):
        return [(f"{head} = ", palette.accent), result]
    return [(f"{head} = ", palette.accent), *spans, (" = ", palette.text), result]


def action_sums(
    actions: Sequence[ActionBackup], gamma: float, digits: int, palette: Palette
) -> list[Line]:
    """q = Σ p (r + γ V), for each action."""
    lines = []
    for action in actions:
        parts = []
        for outcome, value in action.outcomes:
            inside = f"{num(outcome.reward, digits)} + {num(gamma)}·{operand(value, digits)}"
            parts.append((f"{num(outcome.probability, digits)}·[{inside}]", palette.text))
        lines.append(_sum(f"q({arrow(action.action)})", parts, action.q, digits, palette))
    return lines


def _backup(ahead: NextUpdate, actions: Sequence[ActionBackup], palette: Palette) -> list[Line]:
    digits = _digits(ahead)
    parts = [("the largest q", palette.text)]
    if actions[0].pi is not None:
        parts = [(_product(action.pi or 0, action.q, digits), palette.text) for action in actions]
    total = _sum(name_of(ahead), parts, ahead.update.new, digits, palette)
    return [*action_sums(actions, ahead.settings.gamma, digits, palette), total]


def _counted(update: Update) -> list[Term]:
    """Not the leaves of a tree that the policy never takes."""
    return [term for term in update.terms if term.weight or term.kind is not TermKind.LEAF]


def _unrolled(ahead: NextUpdate, palette: Palette) -> list[Line]:
    """What a recursive target's terms are, since their weights do not say."""
    digits = _digits(ahead)
    update = ahead.update
    ratios = [
        (f"ρ{sub(r.time)} = {num(r.pi)}/{num(r.b)} = {num(r.rho)}   ", palette.ratio)
        for r in update.ratios
    ]
    terms: list[Span] = [("G = ", palette.accent)]
    for term in _counted(update):
        weight = "" if term.weight == 1 else f"{operand(term.weight, digits)}·"
        terms += [(weight + term_name(term), term_ink(term, palette)), (" + ", palette.text)]
    return [ratios, terms[:-1]] if ratios else [terms[:-1]]


def _sampled(ahead: NextUpdate, palette: Palette) -> list[Line]:
    digits = _digits(ahead)
    update, explanation = ahead.update, ahead.settings.explanation
    terms = [(_product(t.weight, t.value, digits), term_ink(t, palette)) for t in _counted(update)]
    lines = [_sum("G", terms, update.target, digits, palette)]
    if explanation.after_rewards is None and len(terms) > 2 and ahead.moments:
        lines[:0] = _unrolled(ahead, palette)
    target = (num(update.target, digits), palette.accent)
    change = [
        ("[", palette.text), target, (" − ", palette.text),
        (operand(update.old, digits) + "]", palette.estimate),
    ]  # fmt: skip
    if explanation.rule is Rule.WEIGHTED_ERROR:
        factors = " · ".join(f"{num(r.pi, digits)}/{num(r.b, digits)}" for r in update.ratios)
        # The record of a whole return may hold only the newest of its factors.
        whole = factors and math.isclose(math.prod(r.rho for r in update.ratios), update.rho)
        lines.append(
            _sum("ρ", [(factors, palette.ratio)] if whole else [], update.rho, digits, palette)
        )
        change[:0] = [(num(update.rho, digits), palette.ratio), ("·", palette.text)]
    if update.trace is not None:
        delta, estimate = ahead.step.td_error or 0.0, ahead.step.estimate or 0.0
        difference = f"{target[0]} − {operand(estimate, digits)}"
        lines.append(_sum("δ", [(difference, palette.text)], delta, digits, palette))
        change = [
            (operand(delta, digits), palette.accent), ("·", palette.text),
            (num(update.trace, digits), palette.ratio),
        ]  # fmt: skip
    if update.correction is not None:
        change.append((f" + {operand(update.correction, digits)}", palette.ratio))
    result = [
        (f"{name_of(ahead)} ← {num(update.old, digits)}", palette.estimate),
        (f" + {num(update.alpha, digits)}·", palette.text), *change, (" = ", palette.text),
        (num(update.new, digits), palette.estimate.strong()),
    ]  # fmt: skip
    return [*lines, result]


def working_lines(ahead: NextUpdate, width: int, palette: Palette) -> list[Line]:
    backup = ahead.step.backup
    lines = _backup(ahead, backup.actions, palette) if backup else _sampled(ahead, palette)
    return [part for line in lines for part in folded(line, width)]
