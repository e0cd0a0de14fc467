"""Every number that the next update needs, as lines of a page."""

from collections.abc import Iterator, Sequence

import numpy as np

from tdsim.methods.explanation import Family, Rule
from tdsim.records import ActionBackup, TermKind
from tdsim.runtime.tables import Tables
from tdtui.questions.layout import INDENT, folded, prose, table
from tdtui.questions.lookahead import NextUpdate
from tdtui.simulator.panes.terms import term_ink, term_name
from tdtui.terminal.canvas import Ink, Line, Span
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, entry, num, sub, sup

NOT_READ = (TermKind.REWARD, TermKind.RETURN, TermKind.BONUS, TermKind.CONSTANT)  # from the table
AVERAGED = (TermKind.MEAN_VALUE, TermKind.LEAF)


def name_of(ahead: NextUpdate) -> str:
    return entry(ahead.update.state, ahead.update.action, ahead.update.table)


def _heading(texts: Sequence[str], palette: Palette) -> list[Span]:
    return [(text, palette.dim) for text in texts]


def _values(tables: Tables, state: str) -> list[float]:
    return list(tables.entries[tables.world.state_index(state)].tolist())


def _experience(ahead: NextUpdate, width: int, palette: Palette) -> list[Line]:
    """One row for each time: the state, the action, and the reward that followed."""
    digits = ahead.digits
    step, moments, learns_q = ahead.step, ahead.moments, ahead.tables.learns_q
    ratios = {} if ahead.settings.on_policy else {r.time: r for r in ahead.update.ratios}
    visits = [(m.time, m.state, m.action, num(m.reward, digits)) for m in moments]
    ending = "(the end)" if step.terminated else (step.next_action or "") * learns_q
    visits.append((step.t + 1, step.next_state or "", ending, ""))
    rows = [_heading(("t", "state", "action", "reward", "π", "b", "V(state)"), palette)]
    for time, state, action, reward in visits:
        ratio, own = ratios.get(time), state == ahead.update.state
        value = "" if learns_q else num(_values(ahead.tables, state)[0], digits)
        rows.append([
            (str(time), palette.dim), (state, palette.text), (action, palette.text),
            (reward, palette.reward),
            (num(ratio.pi, digits) if ratio else "", palette.ratio),
            (num(ratio.b, digits) if ratio else "", palette.ratio),
            (value, palette.estimate if own else palette.bootstrap),
        ])  # fmt: skip
    return table(rows, width)


def _action_values(ahead: NextUpdate, width: int, palette: Palette) -> list[Line]:
    """Whole rows, so that choosing the right entry is part of the question."""
    digits = ahead.digits
    tables, update, world = ahead.tables, ahead.update, ahead.tables.world
    read = [term.state for term in update.terms if term.kind not in NOT_READ]
    averaged = {term.state for term in update.terms if term.kind in AVERAGED}
    if ahead.settings.explanation.family is Family.TREE:  # a leaf with π = 0 leaves no term
        read = [moment.state for moment in ahead.moments[1:]] + read
        averaged |= set(read)
    states = list(dict.fromkeys([ahead.moments[0].state, *read]))
    names = list(dict.fromkeys(name for state in states for name in world.actions(state)))
    rows = [_heading(("", *names), palette)]

    def add(label: str, state: str, numbers: list[float], ink: Ink) -> None:
        by_name = dict(zip(world.actions(state), numbers, strict=False))
        texts = (num(by_name[name], digits) if name in by_name else "" for name in names)
        rows.append([(text, ink) for text in (label, *texts)])

    for state in states:
        ink = palette.estimate if state == update.state else palette.bootstrap
        index = world.state_index(state)
        for number, half in enumerate(tables.double or (), 1):
            add(f"Q{sub(number)}({state},·)", state, half[index].tolist(), ink)
        if not tables.double:
            add(f"Q({state},·)", state, _values(tables, state), ink)
        if state in averaged:
            pi = tables.policy_at(np.array([index]))[0]
            add(f"π(·|{state})", state, pi.tolist(), palette.ratio)
    return table(rows, width)


def model_lines(
    actions: Sequence[ActionBackup], digits: int, width: int, palette: Palette
) -> list[Line]:
    rows = [_heading(("action", "π", "to s′", "p", "reward", "V(s′)"), palette)]
    for action in actions:
        for index, (outcome, value) in enumerate(action.outcomes):
            pi = "" if action.pi is None or index else num(action.pi, digits)
            rows.append([
                (action.action * (not index), palette.text), (pi, palette.ratio),
                (outcome.next_state, palette.text),
                (num(outcome.probability, digits), palette.text),
                (num(outcome.reward, digits), palette.reward),
                (num(value, digits), palette.bootstrap),
            ])  # fmt: skip
    return table(rows, width)


def _target(ahead: NextUpdate) -> str:
    """The target in symbols. A plain sum of rewards is written out, with its times."""
    explanation, count = ahead.settings.explanation, len(ahead.moments)
    if explanation.after_rewards is None or not count:
        return explanation.target
    powers = ["", "γ ", *(f"γ{sup(power)} " for power in range(2, count + 1))]
    parts = [f"{powers[i]}R{sub(ahead.moments[i].time + 1)}" for i in range(count)]
    parts = parts if count < 6 else [*parts[:2], "…", parts[-1]]
    if explanation.after_rewards and not ahead.step.terminated:
        last = explanation.after_rewards.replace("{}", sub(ahead.step.t + 1))
        parts.append(powers[count] + last)
    return " + ".join(parts)


def _swapped_tables(text: str) -> str:
    return text.translate(str.maketrans("₁₂", "₂₁"))


def _rules(ahead: NextUpdate) -> Iterator[str]:
    explanation, update = ahead.settings.explanation, ahead.update
    if ahead.step.backup:
        yield f"V(s) ← {explanation.target}"
        return
    own = f"Q{sub(update.table) if update.table else ''}(S,A)" if update.action else "V(S)"
    target = _swapped_tables(_target(ahead)) if update.table == 2 else _target(ahead)
    if explanation.rule is Rule.TRACE:
        correction = " + c" * (update.correction is not None)
        yield f"every entry ← itself + α δ z{correction}, where δ = G − {own}"
    else:
        yield f"{own} ← {own} + α {'ρ ' * (explanation.rule is Rule.WEIGHTED_ERROR)}[G − {own}]"
    yield f"G = {target}"
    if update.table:
        yield f"the coin has chosen Q{sub(update.table)}"
        return
    for note in explanation.where:
        symbol = note.partition(" is ")[0]
        if " " in symbol or symbol in target:  # a target that is written out has fewer symbols
            yield note


def _other_facts(ahead: NextUpdate, palette: Palette) -> Iterator[Span]:
    """What the tables of experience and of values do not show."""
    digits = ahead.digits
    update, weighted = ahead.update, ahead.settings.explanation.rule is Rule.WEIGHTED_ERROR
    if update.trace is not None or not ahead.moments:
        yield f"{name_of(ahead)} = {num(update.old, digits)}", palette.estimate
    if update.trace is not None:
        yield f"its trace, after this step: z = {num(update.trace, digits)}", palette.ratio
    if update.correction is not None:
        yield f"c = {num(update.correction, digits)}", palette.ratio
    for term in update.terms:
        if not ahead.moments or term.kind in (TermKind.BONUS, TermKind.CONSTANT):
            yield f"{term_name(term, update)} = {num(term.value, digits)}", term_ink(term, palette)
    if not ahead.moments:
        if weighted:
            yield f"ρ = {num(update.rho, digits)}", palette.ratio
    elif update.table and ahead.tables.double:
        for term in update.terms[1:]:
            row = ahead.tables.double[update.table - 1][ahead.tables.world.state_index(term.state)]
            row = row[: len(ahead.tables.world.actions(term.state))]
            if term.action and (row == row.max()).sum() > 1:
                yield f"The tie in the argmax goes to {arrow(term.action)}.", palette.text


def given_lines(ahead: NextUpdate, width: int, palette: Palette) -> list[Line]:
    digits = ahead.digits
    settings, backup = ahead.settings, ahead.step.backup
    constants = {} if backup else {"α": ahead.update.alpha}
    constants |= {"γ": settings.gamma, **dict(settings.explanation.constants)}
    given = [(f"   {name} = {num(each, digits)}", palette.text) for name, each in constants.items()]
    lines = folded([(settings.title, palette.title), *given], width)
    for rule in _rules(ahead):
        lines += prose(rule, palette.accent, width, INDENT)
    if backup:
        return [*lines, (), *model_lines(backup.actions, digits, width, palette)]
    if ahead.moments:
        lines += [(), *_experience(ahead, width, palette)]
    if ahead.moments and ahead.tables.learns_q:
        lines += [(), *_action_values(ahead, width, palette)]
    if facts := [(f"{INDENT}{text} ", ink) for text, ink in _other_facts(ahead, palette)]:
        lines += [(), *folded(facts, width, INDENT)]
    return lines
