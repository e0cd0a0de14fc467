"""One learner or two, and everything that a user can do to them. There are no threads here."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from tdsim.errors import DivergedError, InputError
from tdsim.history.timeline import RECENT, Change, Timeline
from tdsim.methods.explanation import Rule, Task
from tdsim.model.world import World
from tdsim.runner import Runner
from tdsim.runtime.comparison import compared_pair
from tdsim.runtime.settings import with_paths
from tdsim.settings.values import Settings
from tdsim.worlds.loading import load_world, world_names
from tdsim.worlds.options import SAVED_RUN_SUFFIX
from tdtui.simulator.frame import Learner, Truth
from tdtui.simulator.truth import Question, truth_of

Work = Iterator[None]  # a long move, which may be abandoned at any yield


def _depth(timeline: Timeline, deep: bool) -> int:
    """How many of the latest steps to have in detail. They must be quick to replay."""
    settings = timeline.simulation.settings
    cost = settings.n + 20 * (settings.explanation.rule is Rule.TRACE)
    cost += settings.explanation.extra_updates
    return max(RECENT, 500 // cost) if deep and cost < 256 else max(2, min(RECENT, 6000 // cost))


def _is_over(timeline: Timeline) -> bool:
    return timeline.simulation.converged or timeline.simulation.finished


def _setups(timeline: Timeline) -> list[tuple[World, Settings]]:
    events = (event for step in sorted(timeline.events) for event in timeline.events[step])
    return [timeline.origin, *((e.world, e.settings) for e in events if isinstance(e, Change))]


def is_file(name: str) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 (Path's raises on a long name)


def _with_suffix_if_meant(name: str) -> str:
    """Saving adds it to a bare name."""
    saved = name + SAVED_RUN_SUFFIX
    return saved if is_file(saved) and not is_file(name) else name


class Session:
    def __init__(self, timelines: list[Timeline], world_words: Sequence[str] = ()) -> None:
        self.timelines = timelines
        self.world_words = list(world_words)  # options such as --size that made the world
        self._watched: tuple[tuple[str, str | None], ...] = ()
        self.opened_with = self.worlds()[-1]

    @classmethod
    def start(
        cls,
        world: World,
        settings: Mapping[str, Any],
        versus: str | Mapping[str, Any] | None = None,
        world_words: Sequence[str] = (),
        folder: Path | None = None,
    ) -> Self:
        """The settings may name files only if there is a `folder` to look in."""
        settings = with_paths(settings, folder)
        given = [settings] if versus is None else compared_pair(world, settings, versus, folder)
        return cls([Timeline(Runner(world, **each)) for each in given], world_words)

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Self:
        from tdsim.history.saved import from_bytes

        timelines, extra = from_bytes(content, name)
        words = extra.get("world_words")
        return cls(timelines, list(map(str, words)) if isinstance(words, list) else ())

    @classmethod
    def open(cls, path: Path) -> Self:
        from tdsim.history.saved import read_file

        path = Path(_with_suffix_if_meant(str(path)))
        return cls.from_bytes(read_file(path), str(path))

    @classmethod
    def from_name(cls, name: str) -> Self:
        """A saved run, or any world with its own settings."""
        name = os.path.expanduser(name)  # noqa: PTH111 (Path's raises on an unknown user)
        name = name if name in world_names() else _with_suffix_if_meant(name)
        if name.endswith(SAVED_RUN_SUFFIX):
            return cls.open(Path(name))
        return cls.start(load_world(name), {})

    def to_bytes(self, *, private_paths: bool = False) -> bytes:
        from tdsim.history.saved import to_bytes

        return to_bytes(
            self.timelines, {"world_words": self.world_words}, private_paths=private_paths
        )

    @property
    def world(self) -> World:
        return self.timelines[0].simulation.world

    @property
    def compares_routes(self) -> bool:
        tasks = [timeline.simulation.settings.method.task for timeline in self.timelines]
        return len(tasks) > 1 and Task.PREDICTION not in tasks

    # Moving

    def _each(
        self, move: Callable[[Timeline], Work | None], only: Sequence[Timeline] | None = None
    ) -> Work:
        for timeline in self.timelines if only is None else only:
            try:
                yield from move(timeline) or ()
            except (DivergedError, InputError) as error:
                timeline.recover(error)
                raise

    def step(self, count: int = 1) -> Work:
        """Negative to go back."""
        return self._each(lambda each: each.go_to(each.steps + count, _depth(each, False)))

    def run(self, steps: int | None) -> Work:
        """So many steps for each learner or, with None, one slice with no records.

        It ends early if dynamic programming converges, or given steps run out.
        """
        leader = next((t for t in self.timelines if not _is_over(t)), None)
        if leader is None:
            return
        before = leader.steps

        def lead(timeline: Timeline) -> Work:
            for _ in timeline.go_to(before + (steps or 0), _depth(timeline, False)):
                if _is_over(timeline):
                    return
                yield

        def follow(timeline: Timeline) -> Work:
            depth = 0 if steps is None else _depth(timeline, False)
            return timeline.go_to(timeline.steps + leader.steps - before, depth)

        yield from self._each(Timeline.hurry if steps is None else lead, [leader])
        yield from self._each(follow, [each for each in self.timelines if each is not leader])

    @property
    def steps_in_detail(self) -> int:
        """How many of the latest steps a frame explains."""
        return max(_depth(timeline, False) for timeline in self.timelines)

    def finish_episode(self) -> Work:
        return self._each(lambda each: each.go_to_episode(each.simulation.episodes + 1))

    def back_an_episode(self) -> Work:
        """To the end of the episode before the one on show."""

        def move(timeline: Timeline) -> Work:
            simulation = timeline.simulation
            last = timeline.last
            finishes = last.episode <= simulation.episodes if last else simulation.t == 0
            return timeline.go_to_episode(simulation.episodes - finishes)

        return self._each(move)

    def go_to(self, *, step: int | None = None, episode: int = 0) -> Work:
        if step is None:
            return self._each(lambda timeline: timeline.go_to_episode(episode))
        return self._each(lambda timeline: timeline.go_to(step))

    def go_to_steps(self, steps: Sequence[int]) -> Work:
        """Each learner to its own."""
        return self._each(lambda timeline: timeline.go_to(steps[self.timelines.index(timeline)]))

    def until_change(self, learner: int, state: str) -> Work:
        leader = self.timelines[learner]
        if self.world.terminal[self.world.state_index(state)]:
            raise InputError(f"{state} is terminal, so its value never changes.")
        before = leader.steps
        yield from self._each(lambda timeline: timeline.go_to_next_change(state), [leader])
        others = [each for each in self.timelines if each is not leader]
        yield from self._each(
            lambda other: other.go_to(other.steps + leader.steps - before), others
        )

    def recall(self, *, deep: bool = False) -> Work:
        """Have the latest steps in detail; with `deep`, enough for a state's recent history."""
        return self._each(lambda each: each.go_to(each.steps, _depth(each, deep)))

    # Interfering

    def drive(self, action: str) -> str | None:
        """Gives the action that this one displaced, if one had been drawn already."""
        for timeline in self.timelines:
            timeline.simulation.check_action(action)
        displaced: list[str | None] = []
        for _ in self._each(lambda timeline: displaced.append(timeline.drive(action))):
            pass
        return next(filter(None, displaced), None)

    def change(self, learner: int, settings: Mapping[str, Any]) -> bool:
        """Go on with these settings. True if that meant starting again, as a new seed does."""
        timeline = self.timelines[learner]
        wanted, present = Runner(self.world, **settings).settings, timeline.simulation.settings
        if wanted == present:
            return False
        if timeline.steps and not wanted.needs_restart_after(present):
            timeline.change(settings)
            return False
        started = any(each.steps for each in self.timelines)
        seed = {"seed": wanted.seed} if wanted.seed != present.seed else {}
        self._restart(
            [settings if i == learner else c | seed for i, c in enumerate(self.given_settings())]
        )
        return started

    def change_world(self, world: World) -> None:
        """Go on learning in an edited world."""
        for timeline in self.timelines:
            timeline.simulation.checked_change(world, timeline.simulation.settings.given)
        for timeline in self.timelines:
            timeline.change(timeline.simulation.settings.given, world)

    def given_settings(self) -> list[dict[str, Any]]:
        return [dict(timeline.simulation.settings.given) for timeline in self.timelines]

    def _restart(self, settings: Sequence[Mapping[str, Any]]) -> None:
        if self.world.name != self.timelines[0].origin[0].name:  # it has been edited
            self.world_words = []
        self.timelines = [Timeline(Runner(self.world, **each)) for each in settings]
        for _ in self.watch(self._watched):
            pass

    def reset(self, *, new_seed: bool = False) -> None:
        """Step 0 with the present settings, forgetting all that was done by hand."""
        seed = (self.timelines[0].simulation.settings.seed + 1) % 2**63
        self._restart(
            [each | {"seed": seed} if new_seed else each for each in self.given_settings()]
        )

    def compare(self, spec: str | None, folder: Path | None = None) -> None:
        """Start two learners from one seed or, with None, go on with the first alone."""
        if spec is None:
            del self.timelines[1:]
            return
        self._restart(compared_pair(self.world, self.given_settings()[0], spec, folder))

    # Looking

    @property
    def converged(self) -> bool:
        """Or, for given steps, run out."""
        return all(map(_is_over, self.timelines))

    def worlds(self) -> list[World]:
        """In order, with those that the run has been rewound past. A saved run holds them all."""
        return [world for world, _ in _setups(self.timelines[0])]

    def all_settings(self) -> list[Settings]:
        """Likewise, of every learner."""
        return [settings for timeline in self.timelines for _, settings in _setups(timeline)]

    def watch(self, entries: Sequence[tuple[str, str | None]]) -> Work:
        """Keep the history of these estimates, in this run and after starting again."""
        self._watched = tuple(entries)
        return self._each(lambda timeline: timeline.watch(entries))

    def questions(self) -> list[Question]:
        """What each learner is measured against."""
        runs = [(each.simulation.world_now, each.simulation.settings) for each in self.timelines]
        return [(world, its.target, its.gamma, its.max_steps) for world, its in runs]

    def learners(self, *, solved: bool = True, deep: bool = False) -> tuple[Learner, ...]:
        truths = [truth_of(*question) if solved else Truth() for question in self.questions()]
        return self.learners_with(truths, deep=deep)

    def learners_with(self, truths: Sequence[Truth], *, deep: bool) -> tuple[Learner, ...]:
        pairs = zip(self.timelines, truths, strict=True)
        return tuple(self._learner(timeline, truth, deep) for timeline, truth in pairs)

    def _learner(self, timeline: Timeline, truth: Truth, deep: bool) -> Learner:
        simulation, settings = timeline.simulation, timeline.simulation.settings
        world = simulation.world_now
        return Learner(
            world,
            settings,
            simulation.tables,
            simulation.steps,
            simulation.episodes,
            simulation.state,
            timeline.last,
            timeline.last_settings if timeline.last else settings,
            tuple(timeline.recent)[-_depth(timeline, deep) :],
            timeline.curve.points(),
            tuple(change.episodes for _, change in timeline.changes),
            timeline.last_world.after(simulation.steps - 1) is not world,
            truth,
            timeline.history() if self._watched else None,
            simulation.passes,
            simulation.finished,
            simulation.world,
        )
