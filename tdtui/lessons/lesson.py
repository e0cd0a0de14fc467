"""A lesson is a run of scenes, and a scene is a recipe for setting up the simulator."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tdsim.errors import InputError, TdsimError, unknown
from tdsim.history.timeline import Assignment
from tdsim.model.world import World
from tdsim.worlds import checks
from tdtui.questions.question import Topic, Written
from tdtui.simulator.frame import View
from tdtui.simulator.session import Session, Work
from tdtui.simulator.views.modes import modes_of


class Click(StrEnum):
    """What a scene invites its reader to do, and one press of a presenter's clicker does."""

    STEP = "step"
    EPISODE = "episode"
    RUN = "run"
    UPDATE = "update"  # the next of the step's updates
    CLOSE_UP = "close-up"  # or back from it
    FIGURE = "figure"


@dataclass(frozen=True, eq=False)
class Scene:
    title: str
    text: str
    world: Callable[[], World]  # built when first needed, and only once
    settings: Mapping[str, Any]
    versus: Mapping[str, Any] | None  # where a second learner differs from the first
    values: tuple[Assignment, ...]
    episodes: int  # played before the scene opens
    steps: int  # and then these
    view: View
    speed: int
    figure: str | None
    returns: bool
    questions: tuple[Topic | Written, ...]
    clicks: tuple[Click, ...]  # played before the clicker turns the scene
    world_words: tuple[str, ...] = ()

    def start(self) -> Session:
        """At step 0."""
        session = Session.start(self.world(), self.settings, self.versus, self.world_words)
        self.assign_values(session)
        return session

    def assign_values(self, session: Session) -> None:
        with checks.at("values"):
            for timeline in session.timelines:
                for assignment in self.values:
                    timeline.assign(*assignment)

    def advance(self, session: Session) -> Work:
        """From step 0 to where the scene opens."""
        yield from session.watch(self.view.watch)
        if self.episodes:
            yield from session.go_to(episode=self.episodes)
        yield from session.step(self.steps)

    def check(self) -> None:
        """Whatever can be checked without playing it."""
        session = self.start()
        learners = session.learners(solved=False)
        modes = modes_of(learners)
        if self.view.mode not in modes:
            raise unknown("view", self.view.mode, modes)
        with checks.at("watch"):
            for state, action in self.view.watch:
                session.world.state_index(state)
                if action is not None:
                    session.world.action_index(state, action)
        if self.view.cursor is not None:
            with checks.at("inspect"):
                session.world.state_index(self.view.cursor)
        if learners[0].sweeps and (self.returns or self.view.metric not in (None, "rmse")):
            raise InputError(
                "Dynamic programming has no episodes, so no returns or lengths to show."
            )


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str  # a built-in name, or the path as it was given
    title: str
    summary: str
    notes: str  # a page of definitions and equations; may be empty
    scenes: tuple[Scene, ...]
    own_worlds: tuple[Callable[[], World], ...] = ()
    chapter: int | None = None  # of Sutton and Barto

    def check(self) -> None:
        for build in self.own_worlds:
            build()
        for number, scene in enumerate(self.scenes, 1):
            try:
                scene.check()
            except TdsimError as error:
                raise InputError(f"scene {number}: {error}") from None
