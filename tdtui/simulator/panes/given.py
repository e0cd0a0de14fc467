"""The "Given steps" pane: the episodes in the book's form, with the latest step marked."""

from collections.abc import Iterator

from tdsim.given.fitting import Fitted, fitted
from tdsim.kernel.experience import GOES_ON, TRUNCATED
from tdtui.simulator.frame import Learner
from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.simulator.views.drawing import in_sight
from tdtui.terminal.canvas import Canvas, Line, Span, width_of
from tdtui.terminal.symbols import arrow, num

COLUMN_GAP = 3


def _fitted(learner: Learner) -> Fitted:
    return fitted(learner.settings.experience, learner.whole_world or learner.world)


def _steps(subject: Subject, fit: Fitted, first: int, last: int) -> Iterator[Span]:
    """A span for each. Those still to come are dim."""
    learner, palette, world = subject.learner, subject.palette, subject.learner.world
    on_show = learner.transitions - 1 if learner.last and not learner.last.batch else None
    with_actions = len(learner.settings.experience.action_names) > 1
    for step in range(first, last + 1):
        state, ending = fit.states[step], fit.endings[step]
        words = [world.states[state], num(fit.rewards[step])]
        words[1:1] = [arrow(world.action_name(state, fit.actions[step]))] * with_actions
        if ending == TRUNCATED or (ending == GOES_ON and step == len(fit.states) - 1):
            words.append(f"{world.states[fit.next_states[step]]}…")
        ink = palette.dim if 0 < learner.transitions <= step else palette.text
        yield ", ".join(words), palette.passed if step == on_show else ink


def _episode(subject: Subject, fit: Fitted, episode: int, width: int) -> Line:
    """As much as fits, with the latest step in sight."""
    dim, (first, stop) = subject.palette.dim, fit.bounds[episode : episode + 2].tolist()
    latest = subject.learner.transitions - 1
    latest = latest if first <= latest < stop else first
    start = max(first, latest - width // 4)
    spans = list(_steps(subject, fit, start, min(stop - 1, latest + width // 4)))
    while (
        start < latest and width_of(spans[: latest - start + 2]) + 2 * (latest - start) + 6 > width
    ):
        start, spans = start + 1, spans[1:]
    line = [("… ", dim)] * (start > first)
    for step, span in enumerate(spans, start):
        if step > latest and width_of([*line, span]) + 2 + 2 * (step < stop - 1) > width:
            return [*line, (" …", dim)]
        line += [*[(", ", dim)] * (step > start), span]
    return line


def _draw(canvas: Canvas, subject: Subject) -> None:
    learner, palette = subject.learner, subject.palette
    if learner.settings.experience is None:
        titled(canvas, subject, "Given steps", wordings(palette.dim, "none"))
        return
    fit, taken = _fitted(learner), learner.transitions
    done = f"{taken:,} of {len(fit.states):,}"
    where = [f"{learner.settings.experience.place(taken - 1)}, step {done}"] if taken else []
    inside = titled(canvas, subject, "Given steps", wordings(palette.dim, *where, done))
    if not inside.height:
        return
    episodes, present = len(fit.bounds) - 1, int(fit.bounds.searchsorted(max(taken, 1))) - 1
    label = len(f"{episodes:,}") + 2

    def lines(count: int) -> list[Line]:
        return [
            [
                (f"{episode + 1:,}  ".rjust(label), palette.dim),
                *_episode(subject, fit, episode, inside.width - label),
            ]
            for episode in in_sight(present, count, episodes)
        ]

    shown = lines(4 * inside.height)  # short episodes stand in columns
    column = max(map(width_of, shown)) + COLUMN_GAP
    columns = min(4, max(1, (inside.width + COLUMN_GAP) // column))
    for place, line in enumerate(lines(columns * inside.height)):
        inside.line(place // inside.height * column, place % inside.height, line)


def _explain(subject: Subject) -> list[Gloss]:
    return [
        Gloss("The agent chooses nothing here. It learns from these steps, in order."),
        Gloss("A line is an episode: each state, any action, and the reward that followed."),
        Gloss("The latest step. The dim ones are still to come.", "marked", subject.palette.passed),
    ]


def _usual(subject: Subject) -> bool:
    return subject.learner.settings.experience is not None


def _need(subject: Subject) -> Need:
    episodes = len(_fitted(subject.learner).bounds) - 1 if _usual(subject) else 0
    return Need(min(episodes, 4) + 1, 2.5, 2, min(episodes, 10) + 1, width=30)


GIVEN = Pane("steps", _draw, _need, _explain, _usual)
