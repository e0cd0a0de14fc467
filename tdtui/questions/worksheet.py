"""A question as a page: every number that the update needs, and then its arithmetic."""

from collections.abc import Iterator, Sequence

import numpy as np

from tdsim.methods.explanation import Family, Rule
from tdsim.records import Moment
from tdtui.questions.question import Question
from tdtui.simulator.panes.terms import term_ink, term_name
from tdtui.terminal.canvas import Ink, Line, pad, width_of
from tdtui.terminal.palette import Palette
from tdtui.terminal.symbols import arrow, entry, num, operand, sub, sup

DIGITS = 4


def _table(rows: Sequence[Sequence[tuple[str, Ink]]], palette: Palette) -> list[Line]:
    """The first row is the heading. A column with nothing under its heading is left out."""
    columns = [column for column in zip(*rows, strict=True) if any(text for text, _ in column[1:])]
    widths = [max(width_of(text) for text, _ in column) for column in columns]
    padded = [
        [(pad(text, width + 3), ink) for text, ink in column]
        for column, width in zip(columns, widths, strict=True)
    ]
    return [[("  ", palette.text), *row] for row in zip(*padded, strict=True)]


def _moments(question: Question) -> list[Moment]:
    first = question.update.time or 0
    return [moment for moment in question.step.window if moment.time >= first]


def _experience(question: Question, palette: Palette) -> list[Line]:
    """One row for each time: the state, the action, and the reward that followed."""
    step, moments, learns_q = question.step, _moments(question), question.tables.learns_q
    ratios = {ratio.time: ratio for ratio in question.update.ratios}
    ratios = {} if question.settings.on_policy else ratios
    visits = [(m.time, m.state, m.action, num(m.reward, DIGITS)) for m in moments]
    ending = "(the end)" if step.terminated else (step.next_action or "") * learns_q
    visits.append((step.t + 1, step.next_state or "", ending, ""))
    heading = ("t", "state", "action", "reward", "π", "b", "V(state)")
    rows = [[(text, palette.dim) for text in heading]]
    for time, state, action, reward in visits:
        ratio, own = ratios.get(time), time == moments[0].time
        value = "" if learns_q else num(_values(question, state)[0], DIGITS)
        rows.append([
            (str(time), palette.dim), (state, palette.text), (action, palette.text),
            (reward, palette.reward),
            (num(ratio.pi, DIGITS) if ratio else "", palette.ratio),
            (num(ratio.b, DIGITS) if ratio else "", palette.ratio),
            (value, palette.estimate if own else palette.bootstrap),
        ])  # fmt: skip
    return _table(rows, palette)


def _values(question: Question, state: str) -> list[float]:
    tables = question.tables
    return list(tables.entries[tables.world.state_index(state)].tolist())


def _action_values(question: Question, palette: Palette) -> list[Line]:
    """Whole rows, so that choosing the right entry is part of the question."""
    world, update = question.tables.world, question.update
    read = [term.state for term in update.terms if term.kind not in ("reward", "return")]
    averaged = {term.state for term in update.terms if term.kind in ("mean Q", "leaf")}
    if question.settings.explanation.family is Family.TREE:  # a leaf with π = 0 leaves no term
        read = [moment.state for moment in _moments(question)[1:]] + read
        averaged |= set(read)
    states = list(dict.fromkeys([update.state, *read]))
    names = list(dict.fromkeys(name for state in states for name in world.actions(state)))
    rows = [[(text, palette.dim) for text in ("", *names)]]

    def add(label: str, state: str, numbers: list[float], ink: Ink) -> None:
        by_name = dict(zip(world.actions(state), numbers, strict=False))
        texts = (num(by_name[name], DIGITS) if name in by_name else "" for name in names)
        rows.append([(text, ink) for text in (label, *texts)])

    for state in states:
        ink = palette.estimate if state == update.state else palette.bootstrap
        add(f"Q({state},·)", state, _values(question, state), ink)
        if state in averaged:
            pi = question.tables.policy_at(np.array([world.state_index(state)]))[0]
            add(f"π(·|{state})", state, pi.tolist(), palette.ratio)
    return _table(rows, palette)


def _model(question: Question, palette: Palette) -> list[Line]:
    assert question.step.backup
    heading = ("action", "π", "next state", "p", "reward", "V(next state)")
    rows = [[(text, palette.dim) for text in heading]]
    for action in question.step.backup.actions:
        for index, (outcome, value) in enumerate(action.outcomes):
            pi = "" if action.pi is None or index else num(action.pi, DIGITS)
            rows.append([
                (action.action * (not index), palette.text), (pi, palette.ratio),
                (outcome.next_state, palette.text), (num(outcome.probability), palette.text),
                (num(outcome.reward, DIGITS), palette.reward),
                (num(value, DIGITS), palette.bootstrap),
            ])  # fmt: skip
    return _table(rows, palette)


def _weighted(question: Question) -> bool:
    """Whether a ratio multiplies the error."""
    return question.settings.explanation.rule is Rule.WEIGHTED_ERROR


def _rules(question: Question) -> Iterator[str]:
    explanation = question.settings.explanation
    target = explanation.target
    if question.step.backup:
        yield f"V(s) ← {target}"
        return
    own = "Q(S,A)" if question.tables.learns_q else "V(S)"
    yield f"{own} ← {own} + α {'ρ ' * _weighted(question)}[G − {own}]"
    update = question.update
    if explanation.after_rewards is not None:
        count = len(_moments(question))
        powers = ["", "γ ", *(f"γ{sup(power)} " for power in range(2, count + 1))]
        parts = [f"{powers[i]}R{sub((update.time or 0) + i + 1)}" for i in range(count)]
        parts = parts if count < 6 else [*parts[:2], "…", parts[-1]]
        if explanation.after_rewards and not question.step.terminated:
            last = explanation.after_rewards.replace("{}", sub(question.step.t + 1))
            parts.append(powers[count] + last)
        target = " + ".join(parts)
    yield f"G = {target}"
    yield from explanation.where


def name_of(question: Question) -> str:
    return entry(question.update.state, question.update.action)


def given_lines(question: Question, palette: Palette) -> list[Line]:
    settings = question.settings
    constants = {"γ": settings.gamma}
    if not question.step.backup:
        constants = {"α": question.update.alpha, **constants}
    constants |= dict(settings.explanation.constants)
    given = "".join(f"    {name} = {num(value, DIGITS)}" for name, value in constants.items())
    lines: list[Line] = [[(settings.title, palette.title), (given, palette.text)]]
    lines += [[(f"  {rule}", palette.accent)] for rule in _rules(question)]
    if question.step.backup:
        return [*lines, (), *_model(question, palette)]
    lines += [(), *_experience(question, palette)]
    return [*lines, (), *_action_values(question, palette)] if question.tables.learns_q else lines


def _product(weight: float, value: float) -> str:
    number = operand(value, DIGITS)
    return number if weight == 1 else f"{operand(weight, DIGITS)}·{number}"


def _sum(head: str, parts: list[tuple[str, Ink]], total: float, palette: Palette) -> Line:
    spans = [span for part in parts for span in ((" + ", palette.text), part)][1:]
    result = (num(total, DIGITS + 1), palette.accent.strong())
    if [text.strip("()") for text, _ in spans] in ([], [result[0]]):
        return [(f"{head} = ", palette.accent), result]
    return [(f"{head} = ", palette.accent), *spans, (" = ", palette.text), result]


def _planned_lines(question: Question, palette: Palette) -> list[Line]:
    assert question.step.backup
    actions, gamma, lines = question.step.backup.actions, question.settings.gamma, []
    for action in actions:
        parts = [
            (f"{num(o.probability)}·[{num(o.reward)} + {num(gamma)}·{operand(v)}]", palette.text)
            for o, v in action.outcomes
        ]
        lines.append(_sum(f"q({arrow(action.action)})", parts, action.q, palette))
    name, new = name_of(question), question.update.new
    if actions[0].pi is None:
        return [*lines, _sum(name, [("the largest q", palette.text)], new, palette)]
    parts = [(_product(action.pi or 0, action.q), palette.text) for action in actions]
    return [*lines, _sum(name, parts, new, palette)]


def _unrolled(question: Question, palette: Palette) -> list[Line]:
    """What a recursive target's terms are, since their weights do not say."""
    update = question.update
    ratios = [
        (f"ρ{sub(r.time)} = {num(r.pi)}/{num(r.b)} = {num(r.rho)}   ", palette.ratio)
        for r in update.ratios
    ]
    terms: list[tuple[str, Ink]] = [("G = ", palette.accent)]
    for term in update.terms:
        weight = "" if term.weight == 1 else f"{operand(term.weight, DIGITS)}·"
        terms += [(weight + term_name(term), term_ink(term, palette)), (" + ", palette.text)]
    return [ratios, terms[:-1]] if ratios else [terms[:-1]]


def working_lines(question: Question, palette: Palette) -> list[Line]:
    """From the engine's own record of the update."""
    update = question.update
    if question.step.backup:
        return _planned_lines(question, palette)
    terms = [(_product(t.weight, t.value), term_ink(t, palette)) for t in update.terms]
    lines, rho = [_sum("G", terms, update.target, palette)], []
    if question.settings.explanation.after_rewards is None and len(terms) > 2:
        lines[:0] = _unrolled(question, palette)
    if _weighted(question):
        factors = " · ".join(f"{num(r.pi, DIGITS)}/{num(r.b, DIGITS)}" for r in update.ratios)
        lines.append(_sum("ρ", [(factors or "1", palette.ratio)], update.rho, palette))
        rho = [(num(update.rho, DIGITS + 1), palette.ratio), ("·", palette.text)]
    change = [
        (f"{name_of(question)} ← {num(update.old, DIGITS)}", palette.estimate),
        (f" + {num(update.alpha, DIGITS)}·", palette.text), *rho, ("[", palette.text),
        (num(update.target, DIGITS + 1), palette.accent), (" − ", palette.text),
        (operand(update.old, DIGITS), palette.estimate), ("] = ", palette.text),
        (num(update.new, DIGITS + 1), palette.estimate.strong()),
    ]  # fmt: skip
    return [*lines, change]


def folded(line: Line, width: int) -> list[Line]:
    """A long line goes on below, broken between its spans."""
    lines: list[list[tuple[str, Ink]]] = [[]]
    for span in line:
        if lines[-1] and width_of([*lines[-1], (span[0].rstrip(), span[1])]) > width:
            lines.append([("    ", span[1])])
        room = width - width_of(lines[-1])
        lines[-1].append((span[0].rstrip(), span[1]) if width_of(span[0]) > room else span)
    return list(lines)
