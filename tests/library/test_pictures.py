"""What is drawn, read back from the axes."""

import io

import numpy as np
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from pytest import approx

import tdsim
from tdsim.pictures.notation import format_for
from tdsim.pictures.style import HEAT, caption_in


@pytest.fixture
def axes():
    return Figure().add_subplot()


def texts_near(axes, x, y, reach=0.5):
    near = (t for t in axes.texts if not t.get_gid() and t.get_text())
    return [t.get_text() for t in near if np.hypot(*np.subtract(t.get_position(), (x, y))) < reach]


def shapes(axes, layer):
    for each in axes.collections:
        if isinstance(each, PolyCollection) and each.get_zorder() == layer:
            yield from zip(each.get_paths(), each.get_facecolor(), strict=False)


def colour_at(axes, x, y):
    return next(tuple(c) for path, c in shapes(axes, 1) if path.contains_point((x, y)))


def arrows_in(axes, x, y):
    """Where each points, as (right, down). Its fourth corner is its tip."""
    found = (path.vertices for path, _ in shapes(axes, 3) if len(path.vertices) == 8)
    here = (v for v in found if abs(v.mean(axis=0) - (x, y)).max() < 0.5)
    return sorted(tuple(np.sign((v[3] - (v[0] + v[6]) / 2).round(6))) for v in here)


def test_a_cell_has_its_value_its_arrows_and_its_shade(axes):
    tdsim.solve("cliff").plot(axes)
    assert (texts_near(axes, 0, 3), arrows_in(axes, 0, 3)) == (["−13", "S"], [(0, -1)])
    assert (texts_near(axes, 3, 1), arrows_in(axes, 3, 1)) == (["−10"], [(0, 1), (1, 0)])
    assert (colour_at(axes, 0, 0), colour_at(axes, 11, 2)) == (HEAT(0.0), HEAT(1.0))
    assert axes.yaxis_inverted()


def test_each_action_has_its_own_triangle(axes):
    simulation = tdsim.Simulation("cliff", algo="sarsa")
    for action, value in {"up": 1, "right": 2, "down": 3, "left": 4}.items():
        simulation.set_value("r1c5", value, action)
    simulation.plot(axes)
    places = [(5, 0.67), (5.33, 1), (5, 1.33), (4.67, 1)]
    assert [texts_near(axes, *at, 0.1) for at in places] == [["1"], ["2"], ["3"], ["4"]]
    assert arrows_in(axes, 5, 1) == [(-1, 0)]
    assert colour_at(axes, 4.67, 1) == HEAT(1.0) != colour_at(axes, 5, 0.67)
    # A cell that is as it began has no shade, and a full tie has no arrow.
    assert (colour_at(axes, 2.3, 1), arrows_in(axes, 2, 1)) == (tuple(HEAT.get_bad()), [])


def test_blackjack_is_laid_out_as_in_the_book(axes):
    tdsim.solve("blackjack").plot(axes)
    soft_18, hard_12 = ([texts_near(axes, x, y, 0.2)[0] for x in range(10)] for y in (1.56, 11.48))
    assert ("".join(soft_18), "".join(hard_12)) == ("HSSSSSSSHH", "HHHSSSHHHH")


def test_a_walk_is_drawn_beside_its_exact_values(axes):
    estimate, exact = tdsim.Simulation("random-walk").plot(axes).lines
    assert estimate.get_ydata().tolist() == [0.5] * 5
    assert exact.get_ydata() == approx(np.arange(1, 6) / 6)


def random_world(states):
    moves = np.array([np.roll(np.eye(states), shift, axis=1) for shift in (1, 2)])
    return tdsim.world_from_arrays(moves, np.arange(2 * states).reshape(-1, 2), gamma=0.5)


@pytest.mark.parametrize(
    "world",
    [*tdsim.world_names(), "gym:Taxi", *map(random_world, (3, 20, 70))]
    + [tdsim.load_world("grid", size) for size in (25, 101)],
    ids=str,
)
def test_every_kind_of_world_is_drawn(world):
    simulation = tdsim.Simulation(world, algo="q-learning", compiled=False)
    simulation.run(steps=50)
    for show in "vq":
        axes = simulation.plot(Figure().add_subplot(), show=show)
        assert axes.get_title("left").startswith("Q-learning on")
        assert axes.collections or axes.lines or axes.child_axes or axes.patches


def test_names_are_never_read_as_formulas(tmp_path):
    steps = [{"state": r"$\nothing{$", "action": "_a", "reward": 1, "next_state": "$x$", "done": 1}]
    axes = tdsim.Simulation(experience=steps, algo="sarsa").plot(Figure().add_subplot())
    axes.figure.savefig(io.BytesIO(), format="svg")
    assert r"$\nothing{$" in [text.get_text() for text in axes.texts]


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([-13, -1, 0], ["−13", "−1", "0"]),
        ([0.8116, -0.001, 0.5], ["0.81", "0.00", "0.50"]),
        ([-12.34, -112.6, -2], ["−12.3", "−113", "−2.0"]),
        ([0.125, 6], ["0.125", "6.000"]),
        ([1e-5, 3e-7], ["1.0e−5", "3.0e−7"]),
    ],
)
def test_numbers_are_short(numbers, expected):
    assert list(map(format_for(np.array(numbers)), numbers)) == expected


def test_a_sweep_has_a_line_for_each_combination(axes):
    tdsim.sweep("chain", {"alpha": [0.5, 1]}, size=1, episodes=3).plot(axes)
    drawn = {line.get_label(): line.get_xydata().tolist() for line in axes.lines}
    assert drawn == {
        "α = 0.5": [[1, 0.5], [2, 0.25], [3, 0.125]],
        "α = 1": [[1, 0], [2, 0], [3, 0]],
    }
    assert (caption_in(axes), axes.get_ylabel()) == ("TD(0), γ = 1. One run.", "RMS error")


def test_a_second_curve_joins_the_first(axes):
    for size in (2, 30):
        tdsim.experiment("chain", size=size, episodes=3, alpha=size / 100).plot(axes, show="length")
    assert len({line.get_color() for line in axes.lines}) == 2
    assert axes.get_ylim()[0] <= 2 and axes.get_ylim()[1] >= 30
    assert len(axes.get_legend().get_texts()) == 2


def test_the_caption_owns_up_to_grouping_and_clipping(axes):
    episodes = tdsim.Simulation("windy").run(episodes=2000)
    (line,) = episodes.plot(axes, show="length").lines
    assert line.get_ydata() == approx(episodes.length.reshape(-1, 2).mean(axis=1))
    assert "mean of 2 episodes" in caption_in(axes) and "off the chart" in caption_in(axes)
    assert line.get_ydata()[100:].max() < axes.get_ylim()[1] < line.get_ydata().max()
    tdsim.Simulation("windy", seed=1).run(episodes=2000).plot(axes, show="length")
    assert "mean of 2 episodes" in caption_in(axes) and "off the chart" in caption_in(axes)


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        (lambda s: s.plot(show="x"), "Choose from: v, q"),
        (lambda s: s.run(episodes=1).plot(show="rmse"), "rmse=True"),
        (lambda s: s.run(steps=1).plot(), "No episode has finished"),
    ],
)
def test_what_cannot_be_drawn_is_explained(plot, message):
    with pytest.raises(tdsim.InputError, match=message):
        plot(tdsim.Simulation("windy"))
