"""Learning curves in the forms that users take away."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tdsim.learned import told_apart
from tdsim.methods.explanation import Task
from tdsim.model.world import IntArray
from tdsim.pictures.learning_curves import chosen_measure, curve_chart
from tdsim.pictures.panels import Chart, Line

if TYPE_CHECKING:
    from tdsim.experiments.curves import Curves


def _episodes(curves: "Curves") -> dict[str, IntArray]:
    """Each point's episode or, if they are pooled, its first and last."""
    if (lasts := curves.last_episodes) is None:
        return {"episode": np.arange(1, len(curves.length) + 1)}
    return {"first_episode": np.append(0, lasts[:-1]) + 1, "last_episode": lasts}


def columns(results: Sequence["Curves"], swept: Sequence[str] = ()) -> dict[str, Any]:
    """A row for each episode of each. `swept` are the settings that tell them apart."""
    episodes = len(results[0].length)
    settings, missing = [each.settings.as_dict() for each in results], np.full(episodes, np.nan)
    table: dict[str, Any] = {
        name: [each.get(name) for each in settings for _ in range(episodes)] for name in swept
    }
    table |= {name: np.tile(each, len(results)) for name, each in _episodes(results[0]).items()}
    for name in {name: None for each in results for name in each.columns}:
        table[name] = np.concatenate([each.columns.get(name, missing) for each in results])
    return table


def chart(results: Sequence["Curves"], show: str | None = None) -> Chart:
    first = results[0]
    measured = [name for name in first.columns if all(name in each.columns for each in results)]
    measure = chosen_measure(show, dict.fromkeys(measured))
    shared, labels = told_apart([each.settings for each in results])
    lines = [
        Line(
            label,
            np.mean(list(_episodes(each).values()), axis=0),
            each.columns[measure],
            each.columns[f"{measure}_se"] if each.runs > 1 else None,
        )
        for each, label in zip(results, labels, strict=True)
    ]
    runs = f"Mean of {first.runs:,} runs, ± 1 standard error." if first.runs > 1 else "One run."
    cut_off = sum(each.truncated for each in results)
    notes = [shared, runs]
    notes += [f"{cut_off:,} episode{'s' * (cut_off > 1)} cut off."] * (cut_off > 0)
    plans = all(each.settings.method.task is Task.DYNAMIC_PROGRAMMING for each in results)
    unit = "sweep" if plans else "episode"
    pooled = first.last_episodes is not None
    notes += [f"Each point is the mean of a group of {unit}s, at its middle."] * pooled
    caption = " ".join(notes).strip()
    return curve_chart(first.world_title, caption, lines, measure, unit, in_groups=not pooled)
