"""The learning curve. Where a chart has no room, only its latest figures are given."""

import math

import numpy as np

from tdsim.methods.explanation import Task
from tdsim.model.world import FloatArray
from tdtui.simulator.frame import Learner
from tdtui.simulator.panes.metrics import Metric, metric_of
from tdtui.simulator.panes.pane import Gloss, Need, Pane, titled, wordings
from tdtui.simulator.subject import Subject
from tdtui.terminal.canvas import Canvas, Line, Span
from tdtui.terminal.chart import Axis, Series, axis_around, draw_chart
from tdtui.terminal.scale import round_up
from tdtui.terminal.symbols import num

LONGEST_LINEAR = 2000  # episodes; beyond that the early ones would vanish
LEAST_CHART = 5  # rows, with the title


def _points(learner: Learner, metric: Metric, most: int) -> tuple[FloatArray, FloatArray]:
    """Episodes and values. Neighbours are averaged so that about `most` points are left."""
    curve = learner.curve
    x, y = curve.last_episode.astype(float), curve.means[:, metric.column]
    if len(x) <= most:
        return x, y
    if learner.episodes > LONGEST_LINEAR:
        bins = np.floor(np.log(x) / math.log(round_up(x[-1])) * most).astype(int)
    else:
        bins = ((x - 1) // round_up(round_up(x[-1]) / most)).astype(int)
    weights = np.bincount(bins, curve.sizes)
    used = weights > 0
    mean_x, mean_y = (np.bincount(bins, curve.sizes * z)[used] / weights[used] for z in (x, y))
    if metric.needs_exact:  # its title gives the very last error, so the curve must end there
        mean_x[-1], mean_y[-1] = x[-1], y[-1]
    return mean_x, mean_y


def _optimum(learner: Learner, metric: Metric) -> float | None:
    return (
        None if learner.settings.method.task is Task.PREDICTION else metric.optimum(learner.truth)
    )


def _lately(learner: Learner, metric: Metric) -> tuple[float, int]:
    """The mean over about the last fifth of the episodes, and how many that is."""
    curve = learner.curve
    points = 1
    if not metric.needs_exact:
        points = int((curve.last_episode > 0.8 * curve.last_episode[-1]).sum())
    sizes, means = curve.sizes[-points:], curve.means[-points:, metric.column]
    return float(sizes @ means / sizes.sum()), 1 if metric.needs_exact else int(sizes.sum())


def _unit(learner: Learner) -> str:
    return "sweep" if learner.sweeps else "episode"


def _why_empty(learner: Learner, metric: Metric) -> str | None:
    if metric.needs_exact and learner.truth.solution is None and learner.steps:
        return f"no exact values: {learner.truth.missing_because}"
    if metric.needs_exact and learner.episodes and np.isnan(_lately(learner, metric)[0]):
        return "the exact values have only just been found, so run on to see the error"
    return None if learner.episodes else f"no {_unit(learner)} has finished yet"


def _figures(subject: Subject, metric: Metric) -> list[Line]:
    """Wordings of falling length."""
    palette, first = subject.palette, subject.everyone[0]
    latest = [_lately(learner, metric) for learner in subject.everyone if learner.episodes]
    numbers: list[Span] = []
    for (value, _), ink in zip(latest, palette.learners, strict=False):
        numbers += [(" vs " * bool(numbers), palette.dim), (num(value, 3), ink.strong())]
    counts = {episodes for _, episodes in latest}
    over = f"mean of last {max(counts):,} " if len(counts) == 1 else "lately "
    long, short = ("last ", "last ") if counts == {1} else (over, "lately ")
    cut_off = sum(learner.curve.cut_off for learner in subject.everyone)
    cut = [(f"  {cut_off:,} cut off", palette.warning)] * bool(cut_off)
    best: list[list[Span]] = [[], []]
    if (optimum := _optimum(first, metric)) is not None:
        names = (
            ("best possible", "best")
            if metric.unbeatable(first.world)
            else ("optimal mean", "optimal")
        )
        best = [[(f"  {name} {num(optimum)}", palette.dim)] for name in names]
    if not latest:
        return [[(text.strip(), ink) for text, ink in each] for each in best]
    return [
        [(long, palette.dim), *numbers, *best[0], *cut],
        [(short, palette.dim), *numbers, *best[1], *cut],
        [(short, palette.dim), *numbers, *cut],
        [("≈ " * (counts != {1}), palette.dim), *numbers],
    ]


def _draw(canvas: Canvas, subject: Subject) -> None:
    learners, palette = subject.everyone, subject.palette
    metric, first = metric_of(learners, subject.view), learners[0]
    reason, figures = _why_empty(first, metric), _figures(subject, metric)
    if reason and metric.needs_exact:
        figures = wordings(palette.dim, reason) * (canvas.height < LEAST_CHART)
    # Policy iteration's error may rise while it evaluates a poor policy.
    optimal = first.sweeps and first.settings.target.follows_q
    inside = titled(canvas, subject, "Error vs optimal" if optimal else metric.title, figures)
    if canvas.height < LEAST_CHART:
        return
    most = canvas.width // 3 if subject.compared else canvas.width
    series = [
        Series(*_points(learner, metric, most), ink, index > 0 and not palette.smooth)
        for index, (learner, ink) in enumerate(zip(learners, palette.learners, strict=False))
    ]
    episodes = max(learner.episodes for learner in learners)
    x_axis = Axis(0, round_up(max(episodes, 10)))
    if episodes > LONGEST_LINEAR:
        x_axis = Axis(1, x_axis.high, logarithmic=True)
    if reason:
        inside.paragraph(0, f"{reason[0].upper()}{reason[1:]}.", palette.dim)
        return
    best = _optimum(first, metric)
    values = np.concatenate([*(each.y for each in series), [] if best is None else [best]])
    y_axis = axis_around(values, may_be_logarithmic=True)
    events = [max(at, x_axis.low) for learner in learners for at in learner.changed_at]
    draw_chart(inside, series, x_axis, y_axis, palette, level=best, events=events)


def _explain(subject: Subject) -> list[Gloss]:
    learner, palette = subject.everyone[0], subject.palette
    metric, unit = metric_of(subject.everyone, subject.view), _unit(learner)
    glosses = [
        Gloss(f"The curve shows {metric.meaning}, {unit} by {unit}. Neighbours are averaged.")
    ]
    if metric.needs_exact and learner.truth.solution:
        glosses.append(Gloss(f"The exact values are the {learner.truth.solution.label}."))
    if (best := _optimum(learner, metric)) is not None:
        glosses.append(
            Gloss(f"What the optimal policy gets on average: {num(best)}.", "··", palette.dim)
        )
    if learner.episodes and (lately := _lately(learner, metric))[1] > 1:
        glosses.append(
            Gloss(f"The mean of the last {lately[1]:,} episodes: {num(lately[0], 3)}.", "lately")
        )
    if learner.changed_at:
        glosses.append(Gloss("The settings or the world changed here.", "▼", palette.ratio))
    return glosses


def _need(subject: Subject) -> Need:
    return Need(9, 2.5 if subject.compared else 1.0, LEAST_CHART, 40)


CURVE = Pane("curve", _draw, _need, _explain, lambda _: True, shared=True)
