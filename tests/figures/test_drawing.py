"""Figures on a canvas, and on a screen."""

import asyncio
import re
import threading
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import tdsim
from tdsim.figures import FIGURES, Line, Panel, Result, Scale
from tdsim.figures.figure import Simulated
from tdsim.pictures.value_table import ValueTable
from tdtui.app import SimulatorApp
from tdtui.figures.picture import draw_figure
from tdtui.figures.screen import FigureScreen
from tdtui.terminal.canvas import Canvas
from tdtui.terminal.palette import BASIC, DARK, MONO
from tdtui.terminal.symbols import to_ascii


def drawn(result: Result, width: int = 80, height: int = 23, palette=MONO) -> str:
    canvas = Canvas(width, height, palette.text)
    draw_figure(canvas, result, palette)
    return canvas.text


@cache
def before_any_run(name: str) -> Result:
    figure = FIGURES[name]
    if isinstance(figure.layout, Simulated):
        return next(figure.layout.stages(figure.outline(), False))[1]()
    found = {key: [None] * len(sweep.trials(1, 0)) for key, sweep in figure.sweeps.items()}
    return replace(figure.outline(), panels=figure.layout(found))


def single(x, y, y_scale: Scale) -> Result:
    line = Line("only", np.array(x, dtype=float), np.array(y, dtype=float))
    return Result("test", "Test", "", [Panel("", Scale("x", (0, 1)), y_scale, [line])], 0, 0, 1.0)


def rows_with_dots(text: str) -> list[str]:
    return [row for row in text.splitlines() if any("\u2800" < c <= "\u28ff" for c in row)]


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("size", [(80, 23), (160, 47)])
def test_every_word_fits(name, size):
    result = before_any_run(name)
    text = " ".join(drawn(result, *size).split())
    titles = [title for p in result.panels for title in (p.title, p.x.title, p.y.title)]
    titles += [table.title for table in result.tables] + [line.label for line in result.legend[:1]]
    for words in (result.title, result.caption, *titles):
        assert words in text
    assert "…" not in text and "Enlarge" not in text
    assert "?" not in to_ascii(text)


@pytest.mark.parametrize("palette", [DARK, BASIC, MONO], ids=lambda palette: palette.name)
def test_any_size_can_be_drawn(palette):
    for result in (
        FIGURES["chain"].compute(),
        before_any_run("n-step"),
        FIGURES["cliff"].outline(),
        *map(before_any_run, ("small-grid", "gambler", "blackjack", "blocking-maze")),
    ):
        for width in (0, 3, 20, 37, 60):
            for height in (0, 1, 5, 11, 12, 14, 31):
                drawn(result, width, height, palette)


@pytest.mark.parametrize("size", [(80, 23), (100, 32), (250, 70)])
def test_the_small_grid_shows_its_numbers(size):
    numbers = " ".join(re.findall(r"-\d[.\d]*", drawn(before_any_run("small-grid"), *size)))
    assert "-2.44 -2.94 -3.00 -6.14 -8.35 -8.97 -14.0 -20.0 -22.0" in numbers


def test_blackjack_has_the_highest_total_on_top_and_values_where_there_is_room():
    best = tdsim.solve("blackjack")
    table = ValueTable(best.world, "", "", best.v, best.best)
    result = replace(FIGURES["blackjack"].outline(), tables=[table])
    rows = ["".join(row.split()) for row in drawn(result).splitlines()]
    first = rows.index("21SSSSSSSSSS21SSSSSSSSSS")
    assert rows[first + 3] == "18·SSSSSSS··18SSSSSSSSSS"
    assert rows[first + 9] == "12··········12···SSS····"
    # Sticking on 21 against an ace draws with the dealer's 21, 36% of the time, and else wins.
    assert "21SSSSSSSSSS210.64" in "".join(drawn(result, 100, 32).split())


def test_the_change_in_the_maze_is_marked_above_its_step():
    rows = drawn(before_any_run("blocking-maze")).splitlines()
    mark = next(row for row in rows if "▼ the wall moves" in row).index("▼")
    assert next(row for row in rows if "2500" in row).index("1000") + 2 == mark


def test_without_colour_each_curve_is_named_where_it_is():
    text = drawn(FIGURES["off-policy-variance"].compute())
    chart = "\n".join(row for row in text.splitlines() if "│" in row or "┤" in row)
    assert [chart.count(tag) for tag in ("ordinary", "per-dec.", "CV", "tree")] == [2] * 4


@pytest.mark.parametrize("height", range(14, 50, 3))
@pytest.mark.parametrize(
    ("value", "scale"), [(0, Scale("y", (-100, 100))), (100, Scale("y", (1, 10**4), True))]
)
def test_a_level_lies_on_the_row_of_its_tick(value, scale, height):
    (row,) = rows_with_dots(drawn(single([0, 1], [value, value], scale), height=height))
    assert row.partition("┤")[0].strip() == str(value)


def test_what_lies_beyond_the_axes_is_not_drawn_on_their_edge():
    scale = Scale("y", (0, 1))
    assert not rows_with_dots(drawn(single([0, 1], [5, 6], scale)))
    assert len(rows_with_dots(drawn(single([0, 1, 50], [0.5, 0.5, 0.6], scale)))) == 1


@pytest.mark.parametrize("key", ["q", "escape"])
def test_closing_the_screen_stops_the_work(key):
    before, screen = set(threading.enumerate()), FigureScreen("walk-td-vs-mc", runs=10**9, jobs=1)

    async def use() -> None:
        async with SimulatorApp(None, first_screen=screen).run_test(size=(80, 24)) as pilot:
            while not screen.result.panels:
                await asyncio.sleep(0.02)
            assert "0% of 1,000,000,000 runs" in screen.draw(80, 24).text
            # Not `pilot.press`, which waits for the processor to go idle.
            assert "Example 6.2" in screen.draw(80, 24).text
            pilot.app.simulate_key("c")
            while "Example 6.2" in screen.draw(80, 24).text:
                await asyncio.sleep(0.02)
            pilot.app.simulate_key("s")
            while screen.result.seed != 1:
                await asyncio.sleep(0.02)
            assert "Example 6.2" not in screen.draw(80, 24).text
            pilot.app.simulate_key(key)
            while screen in pilot.app.screen_stack:
                await asyncio.sleep(0.02)

    asyncio.run(asyncio.wait_for(use(), 60))
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()
