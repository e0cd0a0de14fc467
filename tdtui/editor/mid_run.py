"""Editing the world of a run, which then goes on with all that it has learned."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from tdsim.model.layouts import GridLayout
from tdsim.model.world import World
from tdsim.runtime.settings import resolve
from tdsim.worlds.description import GridDescription, build_world, describe
from tdtui.editor.file import unnamed_file
from tdtui.editor.screen import EDITED, EditorScreen
from tdtui.editor.unsaved_policy import unsaved_policies
from tdtui.editor.unsaved_world import UnsavedWorld
from tdtui.simulator.frame import Notice
from tdtui.simulator.run_screen import RunScreen
from tdtui.simulator.saving import SavedRun
from tdtui.simulator.session import Session


class PaintedWorld(UnsavedWorld):
    """Kept apart from the run, since a run that is rewound and then changed forgets the world."""

    def __init__(self, screen: RunScreen, world: World, described: GridDescription) -> None:
        question = "The world you painted is in no file."
        file = unnamed_file(f"my {world.title}")
        super().__init__(described, file, "Edited world", question, self.saved_in)
        self.world = world
        self.place: Path | None = None  # the file that holds it
        self.keep(described, guest=screen.app.guest)
        screen.unsaved.append(self)

    def saved_in(self, path: Path) -> None:
        self.place = path.resolve()
        self.forget()


def _painted_worlds(screen: RunScreen) -> list[PaintedWorld]:
    return [work for work in screen.unsaved if isinstance(work, PaintedWorld)]


def _was_painted(world: World) -> bool:
    return world.name.endswith(EDITED) and isinstance(world.layout, GridLayout)


def note_saved_run(screen: RunScreen, run: SavedRun) -> None:
    """What the saved run holds is now safe.

    A world that it lacks is unsaved again, if the only file that held it has just been replaced.
    """
    painted, last = _painted_worlds(screen), run.opened_with
    for each in painted:
        if each.world in run.worlds:
            if each.at_risk:
                each.saved_in(run.path)
        elif each.place == run.path.resolve():
            each.keep(each.described, guest=False)
    tables = [policy.table for each in run.settings for policy in (each.behavior, each.target)]
    for work in unsaved_policies(screen):
        if work.draft.table() in tables:
            work.forget()
    known = [*run.worlds, *(each.world for each in painted)]
    if run.replaced_a_file and last not in known and _was_painted(last):
        PaintedWorld(screen, last, describe(last))  # it came from the file that was opened


def _adopt(world: World, gamma: float | None, in_no_file: bool, session: Session) -> Notice:
    """`gamma` is given if it was edited, since it must then replace the run's own setting."""
    session.change_world(world)
    for index, given in enumerate(session.given_settings()):
        if "gamma" in given and gamma is not None:
            session.change(index, given | {"gamma": gamma})
    advice = ["It is in no file: W, then S, saves it."] * in_no_file
    changed = "The world has changed; the estimates have not."
    return Notice(" ".join([changed, *advice, *world.notes]))


def edit_mid_run(screen: RunScreen) -> None:
    learners = screen.frame.learners
    old, gamma = learners[0].world, learners[0].settings.gamma
    if not isinstance(old.layout, GridLayout):
        return screen.tell(f"{old.title} is not a grid, so it has no map to edit.", problem=True)
    described, file = describe(old), unnamed_file(f"my {old.title}")
    earlier = [each for each in _painted_worlds(screen) if each.world is old]

    def hand_over(edited: GridDescription, name: str) -> None:
        new_gamma = edited.gamma if edited.gamma != gamma else None
        kept = replace(edited, gamma=described.gamma) if new_gamma is None else edited
        world = build_world(kept, name)
        for learner in learners:  # any error comes now, while the editor is still open
            resolve(world, learner.settings.given)
        in_no_file = name != str(file.path) and not screen.app.guest
        if in_no_file:
            PaintedWorld(screen, world, edited)
        for each in earlier:  # the new world replaces it
            each.forget()
        screen.playback.do(partial(_adopt, world, new_gamma, in_no_file))

    def saved(path: Path) -> None:
        for each in earlier:
            each.saved_in(path)

    screen.playback.pause()
    screen.app.push_screen(EditorScreen(replace(described, gamma=gamma), file, hand_over, saved))
