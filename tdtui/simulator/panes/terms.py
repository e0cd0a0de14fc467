"""The terms of a target in the book's symbols, each in the colour of its idea."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from tdsim.methods.explanation import Family
from tdsim.records import Step, Term, TermKind, Update
from tdsim.settings.values import Settings
from tdtui.terminal.boxes import Row
from tdtui.terminal.canvas import Ink
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import entry, num, operand, plural, span, sub, sup

PLAIN_NUMBERS = (TermKind.REWARD, TermKind.RETURN, TermKind.BONUS, TermKind.CONSTANT)
PLURALS = {
    TermKind.REWARD: "rewards",
    TermKind.LEAF: "side actions",
    TermKind.CONTROL: "control terms",
    TermKind.MEAN_VALUE: "means V̄",
}


def reads_estimate(term: Term) -> bool:
    return term.kind not in PLAIN_NUMBERS


def term_name(term: Term, update: Update | None = None) -> str:
    time = "" if term.time is None else sub(term.time)
    other = 3 - update.table if update and update.table else None
    return {
        TermKind.REWARD: f"R{time}",
        TermKind.RETURN: f"G{time}",
        TermKind.BONUS: "bonus",
        TermKind.CONSTANT: "constant",
        TermKind.MAX_VALUE: f"max Q({term.state})",
        TermKind.MEAN_VALUE: f"V̄({term.state})",
    }.get(term.kind) or entry(term.state, term.action, other)


def term_symbol(term: Term, update: Update) -> str:
    """As the book writes it in a one-step rule."""
    return {
        TermKind.REWARD: "R",
        TermKind.RETURN: "G′",
        TermKind.STATE_VALUE: "V(S′)",
        TermKind.ACTION_VALUE: "Q(S′,A′)",
        TermKind.MAX_VALUE: "max Q(S′,·)",
        TermKind.MEAN_VALUE: "V̄(S′)",
        TermKind.OTHER_VALUE: f"Q{sub(3 - (update.table or 1))}(S′,A*)",
    }.get(term.kind) or term_name(term, update)


def term_ink(term: Term, palette: Palette) -> Ink:
    if term.kind == TermKind.CONTROL:
        return palette.ratio
    return palette.bootstrap if reads_estimate(term) else palette.reward


def is_one_step(update: Update) -> bool:
    return update.time is None or update.horizon in (None, update.time + 1)


def target_name(update: Update) -> str:
    if update.time is None or update.horizon is None or is_one_step(update):
        return "G"
    whole = update.terms[-1].kind == TermKind.RETURN or update.returns
    return f"G{sub(update.time)}" if whole else f"G{span(update.time, update.horizon)}"


def why_no_update(step: Step | None, settings: Settings) -> str:
    if step is None:
        return "No step yet."
    if settings.batch:
        return "No step has a target yet." if step.batch else "Kept for the passes."
    if settings.method.variant(settings).draws_ahead and not (step.next_action or step.terminated):
        return "The next action was never seen, so there is no update."
    if settings.explanation.extra_updates:
        return "No error was large enough to be worth an update."
    if settings.explanation.family not in (Family.WHOLE_RETURN, Family.LAMBDA_RETURN):
        return f"Waiting: {step.waiting} of {settings.n} rewards."
    if step.truncated:
        return "Cut off, so the return is unknown. Nothing is learned from this episode."
    return f"Waiting for the episode to end. {plural(step.t + 1, 'step')} so far."


def _discount(term: Term, update: Update, gamma: float) -> str:
    """γ² and the like, when that is all that the weight is."""
    later = 1 if term.time is None or update.time is None else term.time - update.time
    power = later - (term.kind in (TermKind.REWARD, TermKind.BONUS, TermKind.CONSTANT))
    other = abs(term.weight - gamma**power) > 1e-12 * gamma**power
    if other or term.kind in (TermKind.LEAF, TermKind.CONTROL):
        return f"{num(term.weight, 3)}·"
    return "" if power == 0 else "γ " if power == 1 else f"γ{sup(power)} "


def term_row(term: Term, update: Update, gamma: float, palette: Palette) -> Row:
    name = term_name(term._replace(time=None) if is_one_step(update) else term, update)
    working = "" if term.weight == 1 else f"{num(term.weight)} · {operand(term.value)}"
    ink = term_ink(term, palette) if term.weight else palette.dim
    return Row(_discount(term, update, gamma) + name, num(term.amount), ink, working)


def _group_row(terms: Sequence[Term], update: Update, gamma: float, palette: Palette) -> Row:
    if len(terms) == 1:
        return term_row(terms[0], update, gamma, palette)
    total, kinds = num(sum(term.amount for term in terms)), {term.kind for term in terms}
    if len(kinds) > 1:
        return Row(f"{len(terms)} other terms", total, palette.text)
    label = f"{len(terms)} {PLURALS.get(terms[0].kind, 'estimates')}"
    if terms[0].kind == TermKind.REWARD and terms[0] is not update.terms[0]:
        label = f"{len(terms)} later rewards"
    elif len({term.time for term in terms}) == 1:
        label = f"{len(terms)} in {terms[0].state}"
    return Row(label, total, term_ink(terms[0], palette))


def _groupings(terms: Sequence[Term], room: int) -> Iterator[list[list[Term]]]:
    """The terms in ever fewer groups."""

    def by(key: Callable[[int, Term], Hashable]) -> list[list[Term]]:
        groups: dict[Hashable, list[Term]] = {}
        for place, term in enumerate(terms):
            groups.setdefault(key(place, term), []).append(term)
        return list(groups.values())

    yield [[term] for term in terms]
    terms = [term for term in terms if term.weight] or terms[:1]
    yield [[term] for term in terms]
    yield by(lambda _, term: (term.kind, term.time))
    rewards = [place for place, term in enumerate(terms) if term.kind == TermKind.REWARD]
    apart = set(rewards[: max(0, room - len({term.kind for term in terms}))])
    yield by(lambda place, term: place if place in apart else term.kind)
    yield by(lambda _, term: reads_estimate(term))
    yield [list(terms)]


def term_rows(update: Update, gamma: float, room: int, palette: Palette) -> list[Row]:
    """At most `room` rows that add up to the target. Terms are merged only as far as needed."""
    groups = next((g for g in _groupings(update.terms, room) if len(g) <= room), [])
    return [_group_row(group, update, gamma, palette) for group in groups]
