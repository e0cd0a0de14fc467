"""What must hold of the picture for every method, in every kind of world."""

import re

import pytest

import tdsim
from tdsim.experiments.estimators import compare_returns
from tdsim.records import TermKind
from tdtui.simulator.frame import View
from tdtui.simulator.panes import pages
from tdtui.simulator.panes.catalogue import PANES
from tdtui.simulator.panes.metrics import METRICS
from tdtui.simulator.views.modes import modes_of
from tdtui.terminal.palette import BASIC, DARK, DARK_256, LIGHT, LIGHT_256, MONO
from tdtui.terminal.symbols import to_ascii
from tests.history.support import canvas_of, finish
from tests.screen.reading import WORLDS, any_run, on, place_of, rounds_to, written_in

LEARNING_TITLES = ("TD error", "n-step return", "Importance ratio")
PLANNING_TITLES = ("Bellman backup", "Sweep")
BOOTSTRAPS = set(TermKind) - {
    TermKind.REWARD, TermKind.RETURN, TermKind.BONUS, TermKind.CONSTANT, TermKind.CONTROL,
}  # fmt: skip
NOT_IN_EVERY_FONT = re.compile("[ₕₜⁱ₊₋↖↗↘↙↵↻✂✳]")
CUT_NUMBER = re.compile(r"(?<![\w.])-?\d[\d.]*…|(?<!\w)-…")
# Each method meets every third world, and each world a third of the methods.
RUNS = [
    (world, algo)
    for row, algo in enumerate(tdsim.METHODS)
    for column, world in enumerate(WORLDS)
    if (row + column) % 3 == 0 or world == "windy"
]


def estimates_read(step, update):
    """By state, the values that went into the target."""
    values = {}
    for action in step.backup.actions if step.backup else ():
        for outcome, value in action.outcomes:
            if not outcome.terminated and action.pi != 0:
                values.setdefault(outcome.next_state, []).append(value)
    for term in update.terms:
        if term.kind in BOOTSTRAPS and term.weight:
            values.setdefault(term.state, []).extend([term.value, *term.row])
    return values


def assert_cells_show_the_update(canvas, palette, step, update):
    def cell(state):
        """With the columns beside it, over which a number may reach from a narrow cell."""
        places = [rect for rect, what in canvas.hotspots if what == ("state", state)]
        return [
            r._replace(x=max(0, r.x - 3), width=r.width + 6) if r.width < 4 else r for r in places
        ]

    if places := cell(update.state):
        assert any(rounds_to(update.new, on(canvas, palette.updated, r)) for r in places)
    for state, values in estimates_read(step, update).items():
        place = place_of(canvas, state)
        if state != update.state and place and place.width >= 4:
            shown = "\n".join(on(canvas, palette.read, rect) for rect in cell(state))
            assert any(rounds_to(value, shown) for value in values)


@pytest.mark.parametrize(("world", "algo"), RUNS)
def test_marked_cells_and_panes_show_the_same_numbers(world, algo):
    session, dice = any_run(world, algo)
    for steps in (1, 38, 1, 7):
        finish(session.step(steps))
        learner, palette = session.learners()[0], dice.choice([DARK, LIGHT, DARK_256, LIGHT_256])
        which = dice.randrange(3)
        if (update := learner.update(which)) is None:
            continue
        size, mode = dice.choice([(80, 24), (120, 40)]), dice.choice(["values", "values", "q"])
        canvas = canvas_of(session, size, palette, update=which, mode=mode)
        assert rounds_to(
            update.new, written_in(canvas, palette.estimate) + written_in(canvas, palette.accent)
        )
        if world != "gambler":  # a plot, which has no cells
            assert_cells_show_the_update(canvas, palette, learner.last, update)
        close_up = canvas_of(session, (80, 24), palette, update=which, close_up=True)
        assert update.state in on(close_up, palette.updated) or "…" in close_up.text
        aim = learner.last.td_error if update.trace is not None else update.target
        assert rounds_to(aim, written_in(close_up, palette.accent))


@pytest.mark.parametrize(("world", "algo"), RUNS)
def test_every_screen_is_whole_and_plain(world, algo):
    session, dice = any_run(world, algo)
    for steps in (0, 1, 39):
        finish(session.step(steps))
        learner = session.learners()[0]
        text = canvas_of(session, (80, 24)).text
        assert all(t in text for t in (PLANNING_TITLES if learner.sweeps else LEARNING_TITLES))
        assert "←" in text, "the rule is there"
        view = {
            "mode": dice.choice(modes_of([learner])),
            "metric": dice.choice(list(METRICS)),
            "update": dice.randrange(9),
            "path": True,
            "cursor": dice.choice([None, None, dice.choice(learner.world.states)]),
            "close_up": dice.random() < 0.4,
            "explained": dice.choice([None, "world", *PANES]),
            "hidden": dice.choice([(), (), ("world",), ("update",), ("world", "update")]),
            "panes": dice.choice([None, None, tuple(dice.sample(list(PANES), 2))]),
        }
        size, palette = (
            (dice.randint(20, 200), dice.randint(5, 60)),
            dice.choice([LIGHT, BASIC, MONO]),
        )
        for shown in (text, canvas_of(session, size, palette, **view).text):
            assert not NOT_IN_EVERY_FONT.search(shown)
            assert not CUT_NUMBER.search(shown)
            assert "?" not in to_ascii(shown.replace("?", ""))
        assert pages.full_lines(learner, View(**view), 76, DARK)
    if not learner.sweeps and (subject := pages.subject_of(learner, View())):
        assert pages.estimator_lines(compare_returns(learner.tables, *subject), 76, DARK)
