"""What a sheet and its key say, whatever they are written in."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from tdsim.checking.by_hand import WrongNumber
from tdsim.checking.working import Notation, subscript
from tdsim.exact.policies import fixed_policy
from tdsim.methods.explanation import Family, Task
from tdsim.model.layouts import BlackjackLayout, CellKind, GamblerLayout, GridLayout
from tdsim.model.world import World
from tdsim.parsing import plain
from tdsim.settings.policies import PolicyKind, PolicySpec
from tdsim.settings.values import Settings
from tdtui.homework.markup import BLANK, Block, Heading, Items, Page, Table, maths, name, printable
from tdtui.homework.problems import APART, DECIMALS, WIDEST_ROW, Blank, Problem

LARGEST_MAP = 16  # rows or columns
NOTATION = Notation(name=name)


def answer_text(value: float) -> str:
    """With one decimal more than students are asked for."""
    return plain(round(value, DECIMALS + 1) + 0.0)


def _number(value: float) -> str:
    return maths(f"{value + 0.0:.12g}")


def _chance(value: float) -> str:
    fraction = Fraction(value).limit_denominator(200)
    is_short, is_fraction = abs(value - round(value, 4)) < 1e-12, abs(fraction - value) < 1e-12
    return maths(str(fraction) if is_fraction and not is_short else NOTATION.number(value))


def entry_of(blank: Blank) -> str:
    return maths(NOTATION.entry(blank.state, blank.action))


def grouped(wrong: Sequence[WrongNumber]) -> list[tuple[float, str]]:
    """Mistakes that give much the same number stand together."""
    groups: dict[float, list[str]] = {}
    for each in wrong:
        near = next((value for value in groups if abs(value - each.value) <= APART), each.value)
        groups.setdefault(near, []).append(each.label)
    return [(value, ", or ".join(dict.fromkeys(labels))) for value, labels in groups.items()]


def _meaning(kind: CellKind) -> str:
    if kind.wall or kind.start:
        return "a wall" if kind.wall else "the usual start"
    pays = f" with reward {kind.reward:g}" if kind.reward is not None else ""
    if kind.terminal or kind.goto:
        return ("ends the episode" if kind.terminal else f"sends the agent to {kind.goto}") + pays
    if kind.exit_reward is not None:
        return f"an exit with reward {kind.exit_reward:g}"
    return f"leads to {kind.jump}" if kind.jump else f"entered{pays}" if pays else ""


class Pages:
    def __init__(self, world: World, settings: Settings) -> None:
        self.world, self.settings = world, settings
        explanation = settings.explanation
        self.learns_q = settings.method.task is Task.CONTROL
        self.averages = "V̄" in explanation.target or explanation.family is Family.TREE
        self.reads_pi = self.averages or explanation.uses_ratios
        fixed = self.reads_pi and not settings.target.follows_q
        self.pi = fixed_policy(world, settings.target, settings.gamma) if fixed else None
        self.title = f"{settings.title}: {printable(world.title)}"
        self.setting = [Heading("The world"), *self._world(), Heading("The method"), self._method()]

    def _world(self) -> Iterator[Block]:
        layout = self.world.layout
        yield f"{printable(self.world.title)}. {printable(self.world.description)}".strip()
        if isinstance(layout, BlackjackLayout):
            yield (
                "In the state hard16v6 the player has 16 and the dealer shows a 6. A soft hand "
                "has an ace that counts as 11."
            )
        if isinstance(layout, GamblerLayout):
            yield "A state is the gambler's capital, and an action is the stake."
        if not isinstance(layout, GridLayout):
            return
        yield "The state r2c3 is the cell in row 2 and column 3, counted from 0 at the top left."
        if max(layout.shape) > LARGEST_MAP:
            return
        marks = {s: _meaning(layout.kinds[s]) for row in layout.rows for s in row if s != "."}
        marks = {symbol: meaning for symbol, meaning in marks.items() if meaning}
        rows = [["", *(f"c{column}" for column in range(layout.shape[1]))]]
        rows += ([f"r{k}", *(s * (s in marks) for s in row)] for k, row in enumerate(layout.rows))
        yield Table(rows + [["wind", *map(str, layout.wind)]] * bool(layout.wind))
        legend = [f"{symbol}: {meaning}" for symbol, meaning in marks.items()]
        if legend := legend + ["wind: how many cells it pushes the agent up"] * bool(layout.wind):
            yield "; ".join(legend) + "."

    def _policy(self, policy: PolicySpec) -> str:
        if policy.kind is PolicyKind.SOFTMAX:
            return f"the softmax of the present Q, at temperature {policy.temperature:g}"
        if not policy.follows_q:
            return "given below"
        if not (epsilon := policy.epsilon.at(1)):
            return "greedy with respect to the present Q"
        return (
            f"ε-greedy with respect to the present Q, with {maths(f'ε = {epsilon:g}')}: it takes "
            "any action at random with probability ε, and otherwise a greedy one"
        )

    def _method(self) -> str:
        settings, explanation = self.settings, self.settings.explanation
        numbers = [
            maths(f"{k} = {v:g}") for k, v in (("γ", settings.gamma), *explanation.constants)
        ]
        alpha = f"α = {settings.alpha}"
        variant = explanation.variant
        if explanation.family is Family.WHOLE_RETURN and settings.visits == "first":
            variant = ", ".join(filter(None, ["first-visit", variant]))
        elif explanation.family is Family.TRACES and not variant:
            variant = "accumulating traces"
        weighted = settings.correction == "weighted"
        numbers = [*[alpha if settings.alpha.varies else maths(alpha)] * (not weighted), *numbers]
        listed = " and ".join(filter(None, [", ".join(numbers[:-1]), numbers[-1]]))
        sentences = [f"Use {settings.title}{f' ({variant})' * bool(variant)} with {listed}."]
        if settings.alpha.varies:
            sentences.append("No entry has been updated before, so each counts from its first.")
        if self.reads_pi:
            sentences.append(f"The target policy π is {self._policy(settings.target)}.")
        if (self.reads_pi and settings.target.follows_q) and self.pi is None:
            sentences.append("Tied actions share equally.")
        if explanation.family is Family.TRACES:
            sentences.append("Every trace starts at 0.")
        if settings.method.keeps_episode:
            backwards = self.learns_q and not settings.on_policy
            order = "last step to the first" if weighted or backwards else "first step to the last"
            sentences.append(f"When the episode is over, make its updates from the {order}.")
        return " ".join(sentences)

    def _by_action(self, symbol: str, rows: dict[str, list[str]]) -> Block:
        actions = {state: self.world.actions(state) for state in rows}
        columns = [a for a in self.world.action_names if any(a in own for own in actions.values())]
        cells = {s: dict(zip(actions[s], row, strict=False)) for s, row in rows.items()}
        if len(columns) > WIDEST_ROW:
            listed = (
                ", ".join(f"{a}: {cell}" for a, cell in own.items()) for own in cells.values()
            )
            return Items(
                [f"{symbol} in {s}, by action. {t}" for s, t in zip(rows, listed, strict=True)]
            )
        body = (
            [state, *(own.get(action, "") for action in columns)] for state, own in cells.items()
        )
        return Table([[symbol, *columns], *body])

    def _table(self, problem: Problem) -> Iterator[Block]:
        rows = {state: list(map(_number, row)) for state, row in problem.rows.items()}
        ends = " A terminal state is worth 0." * problem.steps[-1].terminated
        yield f"These are the estimates before the first step. No others are needed.{ends}"
        if self.learns_q:
            yield self._by_action(maths("Q"), rows)
        elif len(rows) > WIDEST_ROW:
            yield Table([["state", maths("V")], *([state, row[0]] for state, row in rows.items())])
        else:
            yield Table([["state", *rows], [maths("V"), *(row[0] for row in rows.values())]])
        if self.pi is not None:
            chances = (np.asarray(self.pi[self.world.numbers[state]]).tolist() for state in rows)
            listed = {s: list(map(_chance, row)) for s, row in zip(rows, chances, strict=True)}
            yield self._by_action(maths("π"), listed)

    def _steps(self, problem: Problem) -> Iterator[Block]:
        last, ratios = problem.steps[-1], self.settings.explanation.uses_ratios
        rows = [[maths("t"), "state", "action", *[maths("b")] * ratios, "reward", "next state"]]
        for step in problem.steps:
            there = f"{step.next_state}{' (the end)' * step.terminated}"
            b = [_chance(step.b or 0)] * ratios
            rows.append(
                [str(step.t), step.state, step.action or "", *b, _number(step.reward or 0), there]
            )
        yield f"An episode begins in {problem.steps[0].state}, and goes like this." + (
            " b is the chance that the behaviour had of taking that action." * ratios
        )
        yield Table(rows)
        if not last.terminated:
            chance = (
                f", with {maths('b = ')}{_chance(last.next_b)}" if ratios and last.next_b else ""
            )
            chosen = f" The next action is {problem.last_action}{chance}." * bool(
                problem.last_action
            )
            waiting = " Make only the updates that are due by now." * bool(last.waiting)
            yield f"The episode is not over.{chosen}{waiting}"

    def statement(self, problem: Problem) -> list[Block]:
        table, steps = self._table(problem), self._steps(problem)
        return [*self.setting, Heading("The starting table"), *table, Heading("The steps"), *steps]

    def sheet(self, student: str, problem: Problem) -> Page:
        blanks = [f"{entry_of(blank)} = {BLANK}" for blank in problem.blanks]
        return [
            Heading(self.title, 1), f"Student: {student}", *self.statement(problem),
            Heading("Questions"),
            f"What are these estimates after all of the steps? Give up to {DECIMALS} decimals.",
            Items(blanks, numbered=True),
        ]  # fmt: skip

    def working(self, problem: Problem) -> Iterator[Block]:
        for step in problem.steps:
            ending = ", the end" * step.terminated
            move = f"{step.state}, {step.action} → reward {_number(step.reward or 0)}"
            head = f"{maths(f't = {step.t}')}: {move}, {step.next_state}{ending}."
            if step.traces_cut:
                head += " The action is not greedy, so the earlier traces are cut."
            lines = [line for u in step.updates for line in NOTATION.working(step, u)]
            if self.settings.explanation.family is Family.WHOLE_RETURN and lines:
                lines = [*self._returns(problem), *lines]
            yield head + " No update is due yet." * (not lines)
            if lines and step.updates[0].trace is not None:  # they share G and δ
                lines = [x for k, x in enumerate(lines) if x not in lines[:k]]
            yield from [Items(list(map(maths, lines)))] * bool(lines)

    def _returns(self, problem: Problem) -> Iterator[str]:
        """An update reads the return one step later, which may have no update to show it."""
        later = 0.0
        for step in problem.steps[:0:-1] if self.settings.correction != "per-decision" else ():
            reward, gamma = step.reward or 0.0, self.settings.gamma
            total = reward + gamma * later
            middle = f"{NOTATION.number(reward)} + {gamma:g} · {NOTATION.operand(later)} = "
            yield f"G{subscript(step.t)} = {middle * (not step.terminated)}{NOTATION.number(total)}"
            later = total

    def key(self, student: str, problem: Problem) -> Page:
        answers = [f"{entry_of(b)} = {maths(answer_text(b.answer))}" for b in problem.blanks]
        page: list[Block] = [Heading(f"Key. {self.title}", 1), f"Student: {student}"]
        page += [Heading("Answers"), Items(answers, numbered=True)]
        page += [Heading("Working"), self.setting[-1], *self.working(problem)]
        page.append(Heading("Common mistakes"))
        for number, blank in enumerate(problem.blanks, 1):
            numbers: dict[str, list[str]] = {}
            for value, why in grouped(blank.wrong):
                numbers.setdefault(why, []).append(maths(answer_text(value)))
            wrong = [f"{' or '.join(values)}: {why}" for why, values in numbers.items()]
            page += [f"Question {number}, {entry_of(blank)}:", Items(wrong)]
        return page
