"""The learning curve: a chart where there is room, otherwise one line."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tdsim.kernel.score import LENGTH, RETURN, RMSE
from tdsim.methods.explanation import Task
from tdsim.model.world import FloatArray, World
from tdtui.simulator.frame import Learner, View
from tdtui.terminal.boxes import first_that_fits, pane
from tdtui.terminal.canvas import Canvas, Line, clip, width_of
from tdtui.terminal.chart import Axis, Series, axis_around, draw_chart
from tdtui.terminal.palette import Palette
from tdtui.terminal.scale import round_up
from tdtui.terminal.symbols import num, sparkline

COLUMN = {"length": LENGTH, "return": RETURN, "rmse": RMSE}
NAME = {"length": "steps per episode", "return": "return per episode", "rmse": "RMS error"}
LONGEST_LINEAR = 2000  # episodes; beyond that the early ones would vanish


@lru_cache(maxsize=8)
def _only_length_matters(world: World) -> bool:
    table = world.table
    real = world.available.ravel()[table.pair]
    kinds = (table.reward[real & table.ends], table.reward[real & ~table.ends])
    return all(len(r) > 0 and r.min() == r.max() for r in kinds) and not table.reward_sd.any()


def metric_of(learners: Sequence[Learner], view: View) -> str:
    if any(learner.planning for learner in learners):
        return "rmse"
    if view.metric:
        return view.metric
    if learners[0].settings.method.task is Task.PREDICTION:
        return "rmse"
    return "length" if _only_length_matters(learners[0].world) else "return"


def _points(learner: Learner, metric: str, most: int) -> tuple[FloatArray, FloatArray]:
    """Episodes and values. Neighbours are averaged so that about `most` points are left."""
    curve = learner.curve
    x, y = curve.last_episode.astype(float), curve.means[:, COLUMN[metric]]
    if len(x) <= most:
        return x, y
    if learner.episodes > LONGEST_LINEAR:
        bins = np.floor(np.log(x) / math.log(round_up(x[-1])) * most).astype(int)
    else:
        bins = ((x - 1) // round_up(round_up(x[-1]) / most)).astype(int)
    weights = np.bincount(bins, curve.sizes)
    used = weights > 0
    mean_x, mean_y = (np.bincount(bins, curve.sizes * z)[used] / weights[used] for z in (x, y))
    return mean_x, mean_y


def _best(learner: Learner, metric: str) -> float | None:
    if metric == "rmse" or learner.settings.method.task is Task.PREDICTION:
        return None
    return learner.truth.mean_length if metric == "length" else learner.truth.best_return


def _latest(learner: Learner, metric: str) -> float:
    curve = learner.curve
    if curve.last is None:
        return math.nan
    return float(
        (curve.last.length, curve.last.return_, curve.means[-1, RMSE])[list(NAME).index(metric)]
    )


def _why_empty(learner: Learner, metric: str) -> str | None:
    if metric == "rmse" and learner.truth.solution is None and learner.steps:
        return f"no exact values: {learner.truth.missing_because}"
    return (
        None
        if learner.episodes
        else f"no {'sweep' if learner.planning else 'episode'} has finished yet"
    )


def _facts(learner: Learner, metric: str, palette: Palette) -> list[Line]:
    """Wordings of falling length."""
    best, cut_off = _best(learner, metric), learner.curve.cut_off
    last = [("last ", palette.dim), (num(_latest(learner, metric)), palette.accent)]
    last = last * bool(learner.episodes)
    cut = [(f"  {cut_off:,} cut off", palette.warning)] * bool(cut_off)
    if best is None:
        return [[*last, *cut]]
    world = learner.world
    certain = world.deterministic and world.start.max() == 1 and not world.table.reward_sd.any()
    certain = certain and (metric == "return" or _only_length_matters(world))
    names = ("best possible", "best") if certain else ("optimal mean", "optimal")
    return [[*last, (f"  {name} {num(best)}", palette.dim), *cut] for name in names]


def _spark_values(learner: Learner, metric: str, room: int) -> FloatArray:
    values = _points(learner, metric, 4 * room)[1]
    values = values[np.isfinite(values)]
    parts = np.array_split(values, min(room, len(values)) or 1)
    return np.array([part.mean() for part in parts if len(part)])


def _sparklines(learners: Sequence[Learner], metric: str, room: int) -> list[str]:
    """All on one scale, so that they can be compared."""
    every = [_spark_values(learner, metric, max(1, room)) for learner in learners]
    axis = axis_around(np.concatenate(every), may_be_logarithmic=True)
    return [sparkline(axis.share(values).tolist(), 0, 1) for values in every]


def _draw_line(canvas: Canvas, learner: Learner, metric: str, palette: Palette) -> None:
    x = canvas.put(1, 0, NAME[metric] + "  ", palette.dim)
    facts = _facts(learner, metric, palette)
    shown = facts[0] if width_of(facts[0]) + x + 20 < canvas.width else facts[-1]
    room = canvas.width - x - width_of(shown) - 3
    if reason := _why_empty(learner, metric):
        canvas.part(x, 0, room, 1).put(0, 0, reason, palette.dim)
    elif room > 3:
        canvas.put(x, 0, _sparklines([learner], metric, room)[0], palette.accent)
    canvas.right(0, shown, 1)


def _draw_abreast(
    canvas: Canvas, learners: Sequence[Learner], metric: str, palette: Palette
) -> None:
    """Beneath each learner, its latest figure and then its curve."""
    share = canvas.width // len(learners)
    curves = _sparklines(learners, metric, share - 2)
    for index, (learner, curve) in enumerate(zip(learners, curves, strict=True)):
        side = canvas.part(index * share + 1, 0, share - 2, canvas.height)
        x = side.put(0, 0, NAME[metric], palette.dim)
        facts = _facts(learner, metric, palette)
        side.right(0, first_that_fits([*facts, facts[0][:2]], side.width - x - 1))
        if reason := _why_empty(learner, metric):
            side.put(0, 1, clip(reason, side.width), palette.dim)
        else:
            side.put(0, 1, curve, palette.series[index % len(palette.series)])


def draw_curve(
    canvas: Canvas, learners: Sequence[Learner], names: Sequence[str], view: View, palette: Palette
) -> None:
    metric, first = metric_of(learners, view), learners[0]
    compared = len(learners) > 1
    if canvas.height < 5 and compared:
        return _draw_abreast(canvas, learners, metric, palette)
    if canvas.height < 5:
        return _draw_line(canvas, first, metric, palette)
    most = canvas.width // 3 if compared else canvas.width
    series = [
        Series(
            *_points(learner, metric, most),
            palette.series[index % len(palette.series)],
            index > 0 and not palette.smooth,
        )
        for index, learner in enumerate(learners)
    ]
    episodes, unit = (
        max(learner.episodes for learner in learners),
        "sweep" if first.planning else "episode",
    )
    x_axis = Axis(0, round_up(max(episodes, 10)))
    if episodes > LONGEST_LINEAR:
        x_axis = Axis(1, x_axis.high, logarithmic=True)
    averaged = ", averaged" * (episodes > most)
    aside, footer = _facts(first, metric, palette), [[(f"{unit}s{averaged}", palette.dim)]]
    if compared:
        keys = [
            (f"{'⠂⠂' if s.dotted else '━━'} {name}  ", s.ink)
            for name, s in zip(names, series, strict=True)
        ]
        aside = [[*keys[:-1], (keys[-1][0].rstrip(), keys[-1][1])]]
    elif metric == "rmse" and first.truth.solution:
        footer.insert(
            0, [(f"against {first.truth.solution.label} · {unit}s{averaged}", palette.dim)]
        )
    title = NAME[metric][0].upper() + NAME[metric][1:]
    inside = pane(canvas, palette, title, aside=aside, footer=footer, margin=0)
    if reason := _why_empty(first, metric):
        inside.centre(
            (inside.height - 1) // 2, [(reason[0].upper() + reason[1:] + ".", palette.dim)]
        )
        return
    best = _best(first, metric)
    values = np.concatenate([*(each.y for each in series), [] if best is None else [best]])
    y_axis = axis_around(values, may_be_logarithmic=True)
    events = [max(at, x_axis.low) for learner in learners for at in learner.changed_at]
    draw_chart(inside, series, x_axis, y_axis, palette, level=best, events=events)
