"""Particular pictures, against numbers that can be worked out by hand."""

import re
from itertools import groupby

import pytest

import tdsim
from tdtui.simulator.frame import Caption
from tdtui.simulator.panes.status import learner_names
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK
from tests.history.support import canvas_of, finish, start
from tests.screen.reading import NUMBER, on, place_of, rounds_to, written_in

SMALL, PHONE = (80, 24), (44, 46)
CAPTION = Caption("A title", "Some words here. " * 12)  # three lines at 80 columns


def run(world="windy", steps=0, episodes=0, **choices):
    session = start(world, **choices)
    if episodes:
        finish(session.go_to(episode=episodes))
    finish(session.step(steps))
    return session


def words(canvas):
    return " ".join(canvas.text.split())


def cell(canvas, state):
    return canvas.part(*place_of(canvas, state)).text


@pytest.mark.parametrize("size", [SMALL, PHONE, (160, 48)])
def test_marked_cells_show_their_entries_and_not_max_q(size):
    """Q(r3c0,→) becomes −0.5 while the best action there is still worth 0."""
    session = start(algo="sarsa", actions="right,down")
    session.timelines[0].assign("r3c1", "down", -4)
    session.timelines[0].assign("r3c0", "right", 4)
    finish(session.step())
    canvas = canvas_of(session, size)
    updated, read = place_of(canvas, "r3c0"), place_of(canvas, "r3c1")
    assert {"→"} == set(on(canvas, DARK.updated, updated)) & set("↑→↓←")
    assert rounds_to(-0.5, on(canvas, DARK.updated, updated))
    assert rounds_to(-4, on(canvas, DARK.read, read)) and "↓" in on(canvas, DARK.read, read)
    assert "●" in on(canvas, DARK.agent, read)
    assert "r3" in canvas.part(0, updated.y, updated.x, updated.height).text
    assert "c1" in canvas.part(read.x, 0, read.width, read.y).text


def test_a_cell_that_is_read_and_updated_has_both_colours():
    session = run(steps=1, algo="sarsa", actions="left,up")
    canvas = canvas_of(session, SMALL)
    assert "-0.5" in on(canvas, DARK.updated, place_of(canvas, "r3c0"))
    assert "◇" in on(canvas, DARK.read, place_of(canvas, "r3c0"))
    assert "blocked" in canvas_of(session, SMALL, close_up=True).text


def test_the_move_is_told_with_its_wind_or_its_fall():
    assert "wind ▲1" in canvas_of(run(steps=4, actions="right,right,right,right"), SMALL).text
    assert "sent back, R = -100" in canvas_of(run("cliff", 1, actions="right"), SMALL).text


@pytest.mark.parametrize("mode", ["values", "q", "visits"])
@pytest.mark.parametrize("size", [SMALL, (80, 16), PHONE])
@pytest.mark.parametrize("world", ["cliff", "random-walk-19"])
def test_no_two_numbers_of_one_colour_run_together(world, size, mode):
    session = run(world, episodes=30, steps=3, versus="n=4", algo="sarsa")
    canvas = canvas_of(session, size, mode=mode, caption=CAPTION if size == SMALL else None)
    places = [rect for rect, (kind, _) in canvas.hotspots if kind.startswith("state")]
    rows = {y for rect in places for y in range(rect.y, rect.y + rect.height)}
    assert rows
    for y in rows:
        for _, group in groupby(zip(canvas.chars[y], canvas.inks[y], strict=True), lambda c: c[1]):
            assert not re.search(r"\d-\.?\d|\.\d+\.\d", "".join(char for char, _ in group))


def test_compared_learners_show_their_numbers_and_whole_worlds():
    for world in (tdsim.load_world("cliff"), tdsim.load_world("grid", 10)):
        session = Session.start(world, {"algo": "sarsa", "actions": "up"}, "q-learning")
        finish(session.step())
        canvas = canvas_of(session, SMALL, caption=CAPTION)
        assert len(re.findall(r"-0?\.5", on(canvas, DARK.updated))) == 2
        for side in ("state 0", "state 1"):
            assert all(place_of(canvas, state, side) for state in world.states)


@pytest.mark.parametrize(
    ("choices", "names"),
    [
        (
            {"algo": "mc", "versus": "visits=every"},
            ["Monte Carlo, first-visit", "Monte Carlo, every-visit"],
        ),
        (
            {"algo": "td-lambda", "versus": "traces=dutch"},
            ["TD(λ), accumulating", "TD(λ), true online"],
        ),
        (
            {"algo": "td", "target": "right=1", "versus": "correction=control-variate"},
            ["TD(0), ordinary", "TD(0), control variate"],
        ),
        ({"algo": "td", "versus": "alpha=0.2"}, ["TD(0)  α 0.1", "TD(0)  α 0.2"]),
        ({"algo": "dyna-q", "versus": "q-learning"}, ["Dyna-Q  planning 5", "Q-learning"]),
    ],
)
def test_names_say_each_difference_once(choices, names):
    assert learner_names(start("random-walk", **choices).learners()) == names


def test_a_route_through_ties_is_not_drawn():
    canvas = canvas_of(run(algo="value-iteration", episodes=3), SMALL, path=True)
    assert "undecided at r3c0" in canvas.text
    assert not on(canvas, DARK.path).strip()


def test_a_loop_has_a_colour_of_its_own():
    session = start("grid", algo="q-learning")
    for state, action in (("r0c0", "right"), ("r0c1", "right"), ("r0c2", "down"), ("r1c2", "up")):
        session.timelines[0].assign(state, action, 1)
    canvas, loop = canvas_of(session, path=True), DARK.chip(DARK.warning)
    assert "→" in on(canvas, DARK.path, place_of(canvas, "r0c1"))
    assert "↓" in on(canvas, loop, place_of(canvas, "r0c2"))


def test_a_td_error_that_the_update_does_not_use_says_so():
    assert "not used" not in canvas_of(run(steps=3), SMALL).text
    canvas = canvas_of(run(steps=3, n=3, actions="right,right,down,down"), SMALL)
    assert "not used" in canvas.text
    assert "r3c2" not in written_in(canvas, DARK.estimate)


@pytest.mark.parametrize("size", [SMALL, PHONE])
def test_the_close_up_of_one_step(size):
    session = start(algo="sarsa", actions="right,down")
    session.timelines[0].assign("r3c1", "down", -4)
    finish(session.step())
    canvas = canvas_of(session, size, close_up=True)
    assert "-1 + (-4) = -5" in words(canvas)
    assert re.search(r"0 ●━+▶◆─+○ (target )?-5", canvas.text)
    assert "new -2.5" in canvas.text
    assert "-2.5" in on(canvas, DARK.updated) and "-4" in on(canvas, DARK.read)


def test_the_close_up_gives_every_ratio():
    """With one best action of four, ε-greedy takes it with chance 1 − 3ε/4."""
    choices = {"behavior": "eps:0.4", "target": "eps:0.2", "actions": "right,right,down"}
    session = start(algo="sarsa", n=2, **choices)
    for state in ("r3c1", "r3c2"):
        session.timelines[0].assign(state, "right", 1)
    finish(session.step(2))
    text = words(canvas_of(session, SMALL, close_up=True))
    assert "π 0.85 π 0.05 b 0.7 b 0.1 ρ 1.214 ρ 0.5" in text
    assert "1.214 × 0.5 = 0.6071" in text


@pytest.mark.parametrize("gamma", [1, 0.9])
@pytest.mark.parametrize("target", ["eps:0.3", "greedy"])
def test_a_trees_written_sum_comes_to_its_target(gamma, target):
    session = run("cliff", 1980, algo="tree-backup", n=3, target=target, gamma=gamma)
    for _ in range(40):
        finish(session.step())
        if update := session.learners()[0].update(0):
            text = words(canvas_of(session, (100, 30), close_up=True))
            written = re.search(r"target G (?:= R .*?G′ )?= (.*?) = ", text + " = ")[1]
            written = written.split(" target")[0].split(" new")[0].split(" old")[0]
            assert _worked_out(written) == pytest.approx(update.target, rel=2e-3)


def _worked_out(written):
    assert re.fullmatch(r"[-+·\d.e()\[\] ]+", written)
    return eval(written.translate(str.maketrans("·[]", "*()")))


def test_the_close_up_of_a_backup_names_every_outcome():
    """First sweep, r0c2: → reaches +1 with chance 0.8, and slips to a 0 otherwise."""
    canvas = canvas_of(run("four-by-three", 3, algo="value-iteration"), SMALL, close_up=True)
    assert re.search(r"→ max q +0\.792 ", canvas.text)
    assert {"r0c1", "r0c2", "r1c2"} <= set(on(canvas, DARK.read).split())
    assert canvas.text.count("p 0.8") == 4 and canvas.text.count("p 0.1") == 8


def test_the_weights_of_a_lambda_return_halve():
    session = run("chain", episodes=1, algo="lambda-return", lam=0.5)
    canvas = canvas_of(session, SMALL, close_up=True, update=6)  # four steps from the end
    assert "n 1 2 3 4 weight 0.5 0.25 0.125 0.125 return 0 0 0 1" in words(canvas)
    assert "Weights" in canvas_of(session, SMALL).text


def test_a_long_episode_reads_the_next_state_and_not_the_end():
    session = run("random-walk-19", episodes=3, algo="lambda-return")
    step = session.learners()[0].last
    assert step.window[0].time > 2, "the record no longer has the episode's start"
    read = on(canvas_of(session, SMALL, close_up=True), DARK.read)
    assert step.updates[1].state in read.split()


def test_a_synchronous_sweep_reads_the_old_array_and_writes_the_new():
    """Figure 4.1: after two sweeps r0c1 is −1.75, and the third makes it −2.4375."""
    choices = {"algo": "policy-evaluation", "order": "synchronous"}
    canvas = canvas_of(run("small-grid", 1, 2, **choices), (120, 40))
    old, new = sorted(rect for rect, what in canvas.hotspots if what == ("state", "r0c1"))
    assert "-1.75" in on(canvas, DARK.read, old)
    assert "-2.438" in on(canvas, DARK.updated, new)
    assert re.search("old V₂ +new V₃", canvas.text)


def test_the_queue_is_shown_with_the_largest_error_first():
    text = canvas_of(run("maze", 1, 1, algo="prioritized-sweeping"), panes=("queue",)).text
    priorities = [float(p) for p in re.findall(r"(?m)Q\(\S+\) +([\d.e-]+)$", text)]
    assert len(priorities) > 2 and priorities == sorted(priorities, reverse=True)


def test_a_wall_is_drawn_as_it_is_now():
    session = run("shortcut-maze", 2999, algo="q-learning")
    before = canvas_of(session, SMALL)
    assert "O opens at step 3,000" in before.text and not place_of(before, "r3c8")
    finish(session.step())
    after = canvas_of(session, SMALL)
    assert "O opened at step 3,000" in after.text
    assert not on(after, DARK.wall, place_of(after, "r3c8")).strip()
    assert session.learners()[0].truth.best_length == 10


@pytest.mark.parametrize("caption", [None, CAPTION])
def test_blackjack_has_the_books_two_tables(caption):
    """With no usable ace, stick on 17 against a 7 and hit on 16 (Figure 5.2)."""
    canvas = canvas_of(start("blackjack"), SMALL, mode="exact", caption=caption)
    assert re.search("usable ace +no usable ace", canvas.text)
    session = start("blackjack", algo="value-iteration")
    canvas = canvas_of(session, SMALL, mode="exact", caption=caption)
    assert "S" in cell(canvas, "hard17v7") and "h" in cell(canvas, "hard16v7")


def test_taxi_has_its_map_and_no_wall_hides_a_sign():
    pytest.importorskip("gymnasium")
    session = run("gym:Taxi", episodes=20)
    for _ in range(30):
        finish(session.step())
        canvas, update = canvas_of(session, SMALL), session.learners()[0].update(0)
        assert re.search("passenger (aboard|at .), going to .", canvas.text)
        assert rounds_to(update.new, on(canvas, DARK.updated, place_of(canvas, update.state)))
        assert not re.search(r"▌\d[\d.]* ▸", canvas.text)


def test_an_exact_bar_is_as_high_as_its_mark_and_a_tiny_one_has_no_height():
    session = start("random-walk", algo="td", init=0.001)
    session.timelines[0].assign("C", None, 0.5)
    canvas = canvas_of(session, SMALL)

    def eighths(state, colour):
        x, y, width, height = place_of(canvas, state)
        columns = [
            [(canvas.chars[row][column], canvas.inks[row][column]) for row in range(y, y + height)]
            for column in range(x, x + width)
        ]
        heights = {" ": 8} | {bar: place for place, bar in enumerate("▁▂▃▄▅▆▇", 1)}
        return max(
            sum(heights.get(c, 0) for c, ink in each if ink.fg == colour and not ink.underline)
            for each in columns
        )

    assert eighths("C", DARK.heat[-1].bg) == eighths("C", DARK.dim.fg) > 8
    assert eighths("A", DARK.heat[-1].bg) == 0 < eighths("A", DARK.dim.fg)


def test_hiding_the_update_hides_its_marks_and_hiding_the_world_keeps_the_names():
    session = run("cliff", 5, algo="sarsa", versus="q-learning")
    canvas = canvas_of(session, SMALL, hidden=("update",))
    assert "Update" not in canvas.text and not on(canvas, DARK.updated).strip()
    canvas = canvas_of(session, SMALL, hidden=("world",))
    assert not place_of(canvas, "r0c0", "state 0")
    assert all(text in canvas.text for text in ("Sarsa", "Q-learning", "(6.7)", "(6.8)"))


@pytest.mark.parametrize("width", [40, 44, 48])
@pytest.mark.parametrize("world", ["windy", "cliff", "random-walk", "four-by-three"])
def test_a_phone_is_filled_with_values_and_panes(world, width):
    canvas = canvas_of(run(world, 3, 20), (width, 46))
    assert all(title in canvas.text for title in ("Update", "TD error", "n-step return"))
    assert NUMBER.search(on(canvas, DARK.updated))
    places = [rect for rect, (kind, _) in canvas.hotspots if kind == "state"]
    assert sum(bool(NUMBER.search(canvas.part(*rect).text)) for rect in places) > len(places) / 2
    rows = zip(canvas.chars, canvas.inks, strict=True)
    assert sum({*chars, *inks} == {" ", DARK.text} for chars, inks in rows) <= 9
