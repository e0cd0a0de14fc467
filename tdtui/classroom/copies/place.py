"""Where a simulator is, beyond its run: the lesson, the view, and any painting under way."""

import pickle
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from tdsim.history.saved import without_paths
from tdsim.model.world import BoolArray, World
from tdsim.settings.data import Data
from tdsim.worlds.description import GridDescription
from tdtui.classroom.copies.messages import SavedCopy
from tdtui.lessons import Lesson, lesson_names, load_lesson
from tdtui.lessons.screen import LessonScreen
from tdtui.simulator.frame import View
from tdtui.simulator.screen import SimulatorScreen
from tdtui.simulator.session import Session


class Place(NamedTuple):
    view: View
    speed: int | None
    lesson: Lesson | str | None = None  # a built-in one goes by its name
    scene: int = 0
    painting: GridDescription | None = None  # in the editor, and not yet given to the run
    arrows: BoolArray | None = None  # likewise, of a policy


def _given(world: World) -> World:
    return world


def _without_folders(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: Data(each.short, each.arrays) if isinstance(each, Data) else each
        for name, each in settings.items()
    }


def _portable(lesson: Lesson) -> Lesson | str:
    """A copy may not read the instructor's files, nor learn where they are."""
    if lesson.name in lesson_names():
        return lesson.name
    public = {
        world: partial(_given, without_paths(world))
        for world in {scene.world() for scene in lesson.scenes}
    }
    scenes = tuple(
        replace(
            scene,
            world=public[scene.world()],
            settings=_without_folders(scene.settings),
            versus=scene.versus and _without_folders(scene.versus),
        )
        for scene in lesson.scenes
    )
    return replace(lesson, name="lesson.toml", scenes=scenes, own_worlds=())


def place_of(screen: SimulatorScreen) -> Place:
    place = Place(replace(screen.view, caption=None), screen.frame.speed)
    if isinstance(screen, LessonScreen) and screen.view.caption:
        return place._replace(lesson=screen.lesson, scene=screen.index)
    return place


def saved_copy(session: Session, place: Place) -> SavedCopy:
    """Call it on the thread that owns the session."""
    if isinstance(place.lesson, Lesson):
        place = place._replace(lesson=_portable(place.lesson))
    return SavedCopy(session.to_bytes(private_paths=True), pickle.dumps(place))


def reopened(saved: SavedCopy) -> tuple[SimulatorScreen, Place]:
    """Only a copy's own process may call this, since the pickle may be of that copy's making."""
    place: Place = pickle.loads(saved.place)
    session = Session.from_bytes(saved.run, "Your copy")
    screen: SimulatorScreen
    if place.lesson:
        lesson = load_lesson(place.lesson) if isinstance(place.lesson, str) else place.lesson
        screen = LessonScreen(lesson, place.scene, session=session, view=place.view)
    else:
        screen = SimulatorScreen(session, view=place.view)
    screen.playback.set_speed(place.speed)
    return screen, place


def position_of(screen: SimulatorScreen) -> str:
    """In words, for the instructor."""
    learner = screen.learner
    subject = f"{learner.world.title}, {learner.settings.title}"
    if isinstance(screen, LessonScreen) and screen.view.caption:
        subject = f"{screen.lesson.title}, scene {screen.index + 1}"
    return f"{subject}, step {learner.steps:,}"
