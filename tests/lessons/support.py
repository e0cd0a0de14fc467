"""Plays a scene, and ties the words of its caption to what the engine does."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from pytest import approx

from tdsim import Simulation
from tdsim.experiments.estimators import compare_returns
from tdsim.figures import FIGURES
from tdtui.lessons import lesson_names, load_lesson
from tdtui.lessons.pictures import caption_for
from tdtui.questions.lookahead import next_update
from tdtui.questions.question import Written
from tdtui.simulator.frame import Frame
from tdtui.simulator.panes.pages import subject_of
from tdtui.simulator.picture import draw_simulator
from tdtui.terminal.canvas import wrap
from tdtui.terminal.palette import DARK

NUMBER = r"−?\d+(?:,\d{3})*(?:\.\d+|/\d+)?"
# Digits that name something: V(3), TD(0), state 2, r0c1, and the n in 1/n and 1/log n.
NAMES = re.compile(r"\b(?:V|TD)\(\d+\)|\b[sS]tate \d+|\br\d+c\d+|\b1/(?:log )?n\b")
SCENES = [
    (name, number)
    for name in lesson_names()
    for number in range(1, len(load_lesson(name).scenes) + 1)
]
CLAIMS: dict[tuple[str, int], Callable[["Played"], None]] = {}


def claims_of(lesson: str, number: int):
    def register(check):
        assert (lesson, number) not in CLAIMS
        CLAIMS[lesson, number] = check
        return check

    return register


@cache
def figure(name: str, runs: int | None = None):
    return FIGURES[name].compute(runs=runs, jobs=1).panels


def _rounds_to(shown: str, value: float) -> bool:
    """A whole number or a fraction must be exact, unless `about` says otherwise."""
    number = float(Fraction(shown.replace("−", "-").replace(",", "")))
    decimals = len(shown.partition(".")[2])
    return abs(number - value) <= (0.5 * 10**-decimals if decimals else 0) + 1e-6


def error_of(simulation) -> float:
    errors = (simulation.v - simulation.truth().v)[~simulation.world.terminal]
    return float(np.sqrt(np.mean(errors**2)))


class Inside(Simulation):
    """A scene's learner, with the public ways to go on and a view of its tables."""

    def __init__(self, runner) -> None:
        super().__init__(runner.world, **runner.settings.given)
        self._runner = runner

    @property
    def tables(self):
        return self._runner.tables


class Played:
    def __init__(self, name: str, number: int) -> None:
        lesson = load_lesson(name)
        self.scene = lesson.scenes[number - 1]
        self.view = replace(self.scene.view, caption=caption_for(lesson, number - 1))
        self.session = self.scene.start()
        self.do(self.scene.advance(self.session))
        self.unchecked = self.scene.text
        self.wrong: list[str] = []
        self.unanswered = [each for each in self.scene.questions if isinstance(each, Written)]

    # The caption

    def says(self, phrase: str, *values: float, given: bool = True) -> None:
        """The caption has this phrase, `given` holds, and each {} is its value as rounded."""
        pattern = f"({NUMBER})".join(map(re.escape, phrase.split("{}")))
        match = re.search(pattern, self.scene.text)
        if not match:
            self.wrong.append(f"It does not say {phrase!r}; the values are {values}.")
            return
        pairs = list(zip(match.groups(), values, strict=True))
        if not (given and all(_rounds_to(*pair) for pair in pairs)):
            self.wrong.append(f"It says {match[0]!r}; the engine has {values}, {given=}.")
        for group in range(1, len(values) + 1):
            start, end = match.span(group)
            self.unchecked = self.unchecked[:start] + " " * (end - start) + self.unchecked[end:]

    def claims(self, phrase: str, holds: object) -> None:
        """A statement that is not a number. Digits in it, as in a formula, count as checked."""
        self.says(phrase, given=bool(holds))
        if (start := self.scene.text.find(phrase)) >= 0:
            end = start + len(phrase)
            self.unchecked = self.unchecked[:start] + " " * len(phrase) + self.unchecked[end:]

    def asks(self, answer: float | str, *mistakes: float, given: object = True) -> None:
        """The scene's next written question has this answer, and these numbers as its mistakes."""
        key = self.unanswered.pop(0).key
        assert given
        if key.choices:
            assert key.solution == answer
        else:
            assert key.value == approx(answer)
            assert [each.value for each in key.mistakes] == approx(mistakes, rel=0.002)

    def shows(self, *texts: str) -> None:
        """Below the caption, at 80×24."""
        picture = self.screen().split("\n", 2 + len(wrap(self.scene.text, 78)))[-1]
        assert all(text in picture for text in texts), picture

    def unchecked_numbers(self) -> list[str]:
        named = {i for match in NAMES.finditer(self.scene.text) for i in range(*match.span())}
        return [m[0] for m in re.finditer(NUMBER, self.unchecked) if m.start() not in named]

    # The keys

    def do(self, work) -> None:
        for _ in work:
            pass

    def space(self, times: int = 1):
        self.do(self.session.step(times))
        return self.last

    def episodes(self, count: int = 1) -> None:
        self.do(self.session.go_to(episode=self.left.episodes + count))

    # What can be seen

    @property
    def left(self):
        return Inside(self.session.timelines[0].simulation)

    @property
    def right(self):
        return Inside(self.session.timelines[1].simulation)

    @property
    def last(self):
        return self.session.timelines[0].last

    @property
    def last_right(self):
        return self.session.timelines[1].last

    def route(self, learner: int = 0):
        return self.session.learners()[learner].route

    def path_length(self, learner: int = 0) -> float:
        route = self.route(learner)
        return len(route.moves) if route.end == "ends" else float("inf")

    def replayed(self, learner: int = 0):
        """The learner at step 0, to play without disturbing the scene."""
        return Inside(self.scene.start().timelines[learner].simulation)

    def variant(self, **settings):
        """A fresh run like the left one, but for these settings."""
        return Simulation(self.left.world, **{**self.scene.settings, **settings})

    def history(self, learner: int = 0):
        steps = self.session.timelines[learner].steps
        return list(self.replayed(learner).trace(steps=steps))

    def question(self):
        assert self.scene.questions
        return next_update(self.session.timelines[0])

    def returns(self):
        """What g shows, and its estimators by name."""
        assert self.scene.returns
        learner = self.session.learners()[0]
        found = compare_returns(learner.tables, *subject_of(learner, self.view))
        return found, {estimate.name: estimate for estimate in found.estimates}

    def figure(self, runs: int | None = None):
        return figure(self.scene.figure, runs)

    def screen(self, width: int = 80, height: int = 24) -> str:
        return draw_simulator(Frame(self.session.learners()), self.view, DARK, width, height).text
