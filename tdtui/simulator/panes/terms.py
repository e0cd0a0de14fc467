"""The terms of a target in the book's symbols, each in the colour of its idea."""

from collections.abc import Sequence
from itertools import groupby

from tdsim.records import Step, Term, Update
from tdtui.terminal.boxes import Row
from tdtui.terminal.canvas import Ink
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import entry, num, operand, span, sub, sup

GROUPS = {"reward": "rewards", "leaf": "leaves", "control": "controls", "mean Q": "means V̄"}


def term_name(term: Term, update: Update | None = None) -> str:
    time = "" if term.time is None else sub(term.time)
    other = 3 - update.table if update and update.table else None
    return {
        "reward": f"R{time}",
        "return": f"G{time}",
        "max Q": f"max Q({term.state})",
        "mean Q": f"V̄({term.state})",
    }.get(term.kind) or entry(term.state, term.action, other)


def term_ink(term: Term, palette: Palette) -> Ink:
    inks = {"reward": palette.reward, "return": palette.reward, "control": palette.ratio}
    return inks.get(term.kind, palette.bootstrap)


def target_name(step: Step, update: Update) -> str:
    if update.time is None or update.horizon is None or step.backup:
        return "G"
    whole = update.terms[-1].kind == "return"
    return f"G{sub(update.time)}" if whole else f"G{span(update.time, update.horizon)}"


def _discount(term: Term, update: Update, gamma: float) -> str:
    """γ² and the like, when that is all that the weight is."""
    later = 1 if term.time is None or update.time is None else term.time - update.time
    power = later - (term.kind == "reward")
    if abs(term.weight - gamma**power) > 1e-12 * gamma**power or term.kind in ("leaf", "control"):
        return f"{num(term.weight, 3)}·"
    return "" if power == 0 else "γ " if power == 1 else f"γ{sup(power)} "


def term_row(term: Term, update: Update, gamma: float, palette: Palette) -> Row:
    label = _discount(term, update, gamma) + term_name(term, update)
    working = "" if term.weight == 1 else f"{num(term.weight)} · {operand(term.value)}"
    return Row(label, num(term.amount), term_ink(term, palette), working)


def _group_row(terms: Sequence[Term], update: Update, gamma: float, palette: Palette) -> Row:
    if len(terms) == 1:
        return term_row(terms[0], update, gamma, palette)
    label = f"{len(terms)} {GROUPS[terms[0].kind]}"
    if terms[0].kind == "reward":
        first, last = (term_row(terms[i], update, gamma, palette).label for i in (0, -1))
        label = f"{first} + {'… + ' * (len(terms) > 2)}{last}".replace(" R", "R").replace(
            "+R", "+ R"
        )
        label = label if "·" not in label and len(label) < 19 else f"{len(terms)} rewards"
    total = sum(term.amount for term in terms)
    return Row(label, num(total), term_ink(terms[0], palette))


def term_rows(update: Update, gamma: float, room: int, palette: Palette) -> tuple[list[Row], bool]:
    """Rows that add up to the target, and whether terms had to be merged to fit."""
    terms = update.terms
    if len(terms) <= room:
        return [term_row(term, update, gamma, palette) for term in terms], False
    kinds = list(dict.fromkeys(term.kind for term in terms))
    ordered = sorted(terms, key=lambda term: kinds.index(term.kind))
    groups = [list(group) for _, group in groupby(ordered, key=lambda term: term.kind)]
    rows = [_group_row(group, update, gamma, palette) for group in groups[:room]]
    if len(groups) > room > 0:
        rest = [term for group in groups[room - 1 :] for term in group]
        rows[-1] = Row(f"{len(rest)} more terms", num(sum(t.amount for t in rest)), palette.text)
    return rows, True
