import re

import numpy as np
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdsim
from tdsim.worlds.process import Transition, process_world
from tdtui.simulator.frame import View
from tdtui.simulator.panes import pages
from tdtui.simulator.panes.terms import term_rows
from tdtui.simulator.session import Session
from tdtui.terminal.ansi import difference
from tdtui.terminal.palette import BASIC, DARK, DARK_256, LIGHT, LIGHT_256, MONO, luminance
from tdtui.terminal.symbols import fit, num
from tests.history.support import canvas_of, finish, start
from tests.screen.reading import place_of


@pytest.mark.parametrize("room", [1, 2, 3, 50])
@pytest.mark.parametrize("algo", ["sarsa", "tree-backup", "q-sigma", "expected-sarsa"])
def test_the_rows_shown_add_up_to_the_target(algo, room):
    simulation = tdsim.Simulation("cliff", algo=algo, n=5, target="eps:0.3", gamma=0.9, alpha=0.1)
    for step in simulation.trace(steps=300):
        for update in step.updates:
            rows = term_rows(update, 0.9, room, DARK)
            values = np.array([float(row.value) for row in rows])
            assert len(rows) <= room
            assert abs(values.sum() - update.target) <= 5e-3 * abs(values).sum() + 1e-9


def test_a_loop_is_named_and_a_path_is_measured():
    session = start("grid", algo="q-learning")
    simulation = session.timelines[0].simulation
    simulation.set_value("r0c0", 1, "right")
    simulation.set_value("r0c1", 1, "left")
    assert "greedy path loops: r0c0 → r0c1 → r0c0" in canvas_of(session, path=True).text
    for state, action in [
        ("r0c1", "right"),
        ("r0c2", "right"),
        *((f"r{r}c3", "down") for r in range(3)),
    ]:
        simulation.set_value(state, 2, action)
    assert "greedy path 6 steps, best 6" in canvas_of(session, path=True).text


@pytest.mark.parametrize(
    ("algo", "label", "value"),
    [
        ("sarsa", "best ε-soft values", "-17.0"),
        ("q-learning", "optimal values", "-15.0"),
        ("td", "values of π = random", "-6146"),
    ],
)
def test_the_exact_view_says_which_truth_it_shows(algo, label, value):
    canvas = canvas_of(start(algo=algo), mode="exact")
    assert label in canvas.text
    assert value in canvas.part(*place_of(canvas, "r3c0")).text


def test_the_best_length_in_a_random_world_is_the_expected_one():
    assert re.search("optimal( mean)? 10.96", canvas_of(start("windy-stochastic")).text)


def test_a_large_world_scrolls_and_says_so():
    session = Session.start(tdsim.load_world("grid", 60), {})
    assert re.search(r"rows 0–\d+ of 60, columns 0–\d+ of 60", canvas_of(session, (80, 24)).text)
    canvas = canvas_of(session, (80, 24), cursor="r59c0")
    assert re.search(r"rows \d+–59 of 60", canvas.text)
    assert place_of(canvas, "r59c0") and not place_of(canvas, "r0c0")


def test_names_stay_text():
    names = ["[bold]x", "\x1b[31m", "状態"]
    rows = [Transition(names[0], "=go", names[1]), Transition(names[1], "=go", names[2])]
    world = process_world(names, {names[0]: 1}, rows, name="w", title="[red]\x07")
    canvas = canvas_of(Session.start(world, {}))
    assert all(text in canvas.text for text in ("[bold]x", "?[31m", "状態", "[red]?"))
    assert all(len(row) == 120 for row in canvas.chars)


def test_differences_bring_a_terminal_to_the_same_picture_in_few_bytes():
    session = start(n=3, behavior="eps:0.3", target="eps:0.1")
    finish(session.step(3000))
    screen, shown = pyte.Screen(120, 40), None
    stream = pyte.Stream(screen)
    for _ in range(25):
        finish(session.step())
        canvas = canvas_of(session)
        output = difference(shown, canvas, "truecolor")
        assert shown is None or len(output.encode()) <= 4000
        stream.feed(output)
        shown = canvas
    assert [line.rstrip() for line in screen.display] == canvas.text.split("\n")
    for y, row in enumerate(canvas.inks):
        assert [("#" + screen.buffer[y][x].bg, screen.buffer[y][x].bold) for x in range(120)] == [
            (ink.bg, ink.bold) for ink in row
        ]
    assert difference(canvas, canvas_of(session), "truecolor") == ""


def test_fewer_colours_use_only_their_own_codes():
    session = start()
    finish(session.step(500))
    assert not re.search(
        r"[34]8;[25];", difference(None, canvas_of(session, palette=BASIC), "standard")
    )
    codes = re.findall(r"\x1b\[([\d;]*)m", difference(None, canvas_of(session, palette=MONO), None))
    assert set(";".join(codes).split(";")) <= {"0", "1", "4", "7", "22", "24", "27"}


@pytest.mark.parametrize("palette", [DARK, LIGHT, DARK_256, LIGHT_256])
def test_text_is_readable_on_every_shade_and_shades_are_ordered(palette):
    ideas = "text dim reward bootstrap estimate ratio accent updated read agent path passed"
    shades = (*palette.heat, *palette.diverging, *palette.traced)
    for ink in (*shades, *(getattr(palette, idea) for idea in ideas.split())):
        dark, light = sorted((luminance(ink.fg), luminance(ink.bg)))
        assert (light + 0.05) / (dark + 0.05) >= 4.5
    # The better a value, the further its shade is from the page's.
    distances = [abs(luminance(ink.bg) - luminance(palette.text.bg)) for ink in palette.heat]
    assert distances == sorted(distances)


@given(st.floats(-1e100, 1e100), st.integers(1, 8))
def test_a_number_in_a_cell_fits_and_is_never_wrong(value, width):
    text = fit(value, width)
    assert len(text) <= width
    if text in ("≈0", "0"):
        assert abs(value) < 0.51
    elif text:
        assert float(text.replace("k", "e3").replace("M", "e6")) == pytest.approx(value, rel=0.51)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-10.02, "-10.02"),
        (0.5, "0.5"),
        (-6146.307, "-6146"),
        (1000, "1000"),
        (0.00012, "1.2e-4"),
        (9.99996, "10"),
        (-0.0, "0"),
    ],
)
def test_numbers(value, text):
    assert num(value) == text


def test_two_learners_share_one_colour_scale():
    # Sarsa's exact values reach -20.7 and Q-learning's -14, so alone they would get -25 and -15.
    session = start("cliff", algo="sarsa", versus="q-learning")
    finish(session.go_to(episode=300))
    assert re.findall(r"(-\d+) {8}0", canvas_of(session, (120, 36)).text) == ["-25", "-25"]


def test_a_td_error_that_is_only_rounding_says_so():
    session = start("chain", algo="td")
    first, second = session.world.states[:2]
    session.timelines[0].assign(first, None, 0.1 + 0.2)
    session.timelines[0].assign(second, None, 0.3)
    finish(session.step())
    assert re.search("= δ +≈0", canvas_of(session).text)


def test_curves_with_one_row_give_figures_and_no_picture():
    """With α = 1 Monte Carlo is exact after one episode, when TD has 9 of 10 states wrong."""
    session = start("chain", "mc", algo="td", alpha=1)
    finish(session.step(10))
    assert re.search(f"RMS error ─+ last {0.9**0.5:.3f} vs 0\n", canvas_of(session, (80, 18)).text)


def test_a_bellman_sum_is_whole_at_80_by_24():
    session = start("grid", algo="policy-evaluation")
    finish(session.step(2))  # r0c1: three moves lead to a 0, and one to the −1 just made
    text = canvas_of(session, (80, 24)).text
    assert re.findall(r"(?m)0\.25·q\(.\).* (\S+)$", text) == ["-0.25", "-0.25", "-0.25", "-0.5"]
    assert re.search(r"= G +-1\.25", text)


@pytest.mark.parametrize("size", [(80, 24), (80, 12), (44, 46)])
def test_an_update_says_which_of_several_it_is(size):
    session = start("chain", algo="td", n=3, alpha=0.5)
    finish(session.step(10))
    text = canvas_of(session, size, update=1).text
    assert "V(9) ← 0 + 0.5·[1 − 0 ] = 0.5" in " ".join(text.split())
    assert "2 of 3" in text


def test_compared_bars_share_an_axis_and_show_no_route():
    session = start("random-walk", "td init=3")
    finish(session.step(1))
    top_of_the_axes = canvas_of(session, (120, 40)).text.split("\n")[3]
    assert top_of_the_axes.split() == ["3", "3"]  # alone, the first learner's would end at 1
    assert not session.compares_routes


def test_the_full_page_has_eight_digits_of_the_update():
    session = start("chain", algo="td", alpha="1/n", init=1, gamma=0.5)
    finish(session.step(21))  # V(1) goes from 1 to 1/2, to 3/8, and a third of the way to 3/16
    lines = pages.full_lines(session.learners()[0], View(), 76, DARK)
    rows = ["".join(text for text, _ in line).split() for line in lines]
    assert ["0.375", "0.33333333", "0.1875", "1", "0.3125"] in rows
