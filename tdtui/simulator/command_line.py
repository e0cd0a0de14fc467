"""The command that opens a run again at its present step."""

import shlex
from typing import NamedTuple

from tdsim.model.world import World
from tdsim.runtime.given import is_implied
from tdsim.runtime.settings import usable_by
from tdsim.settings.data import Data
from tdsim.settings.values import Settings
from tdsim.worlds.loading import world_names
from tdsim.worlds.options import GYM_PREFIX
from tdtui.simulator.session import Session, is_file

MOST_ACTIONS = 200


class CommandLine(NamedTuple):
    text: str
    gaps: list[str]  # what it does not reproduce


def _is_public(world: World) -> bool:
    return world.name in world_names() or world.name.startswith(GYM_PREFIX)


def _can_be_loaded(world: World) -> bool:
    """Whether its name opens it. That is not so for a painted world, or one inside a lesson."""
    return _is_public(world) or is_file(world.name)


def _shown(text: str, shared: bool) -> str:
    return "FILE" if shared and isinstance(text, Data) else text


def _versus(first: Settings, second: Settings, shared: bool) -> str:
    """The second learner's method, with the settings that it would not inherit."""
    inherited, spelled = usable_by(second.algo, first.given), second.spelled_out()
    different = {k: v for k, v in second.given.items() if inherited.get(k) != v}
    different |= {k: spelled[k] for k in inherited.keys() - second.given.keys() if k in spelled}
    different.pop("algo", None)
    return " ".join([second.algo, *(f"{k}={_shown(v, shared)}" for k, v in different.items())])


def command_line(session: Session, *, shared: bool = False) -> CommandLine:
    """A `shared` one is for other people, who have none of this computer's files."""
    first, *others = session.timelines
    world, settings = first.origin
    implied = is_implied(world)  # it then comes from the experience, and has no name to type
    hidden = shared and not _is_public(world)
    name = "WORLD" if hidden else world.name
    words = ["tdtui", *[name] * (not implied), *session.world_words]
    words += [_shown(word, shared) for word in settings.command_line()]
    manual = [first.manual.get(step) for step in range(len(first.manual))]
    scripted = manual and all(manual) and not settings.actions and len(manual) <= MOST_ACTIONS
    if scripted:
        words += ["--actions", ",".join(map(str, manual))]
    for other in others:
        words += ["--vs", _versus(settings, other.origin[1], shared)]
    words += ["--at", str(first.steps)] * (first.steps > 0)

    lost = settings.experience is None if implied else hidden or not _can_be_loaded(world)
    gaps = ["the world itself"] * lost
    given = [value for each in session.timelines for value in each.origin[1].given.values()]
    if any(isinstance(value, Data) and (shared or not is_file(value)) for value in given):
        gaps.append("the files that the settings came from")
    gaps += ["moves made by hand"] * bool(manual and not scripted)
    if any(step <= each.steps for each in session.timelines for step in each.events):
        gaps.append("changes made during the run")
    if any(other.steps != first.steps for other in others):
        gaps.append("the second learner's position")
    return CommandLine(shlex.join(words), gaps)
