"""Learning curves in the forms that users take away."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tdsim.learned import told_apart
from tdsim.methods.explanation import Task
from tdsim.pictures.learning_curves import chosen_measure, curve_chart, episode_line
from tdsim.pictures.panels import Chart

if TYPE_CHECKING:
    from tdsim.experiments.curves import Curves


def columns(results: Sequence["Curves"], swept: Sequence[str] = ()) -> dict[str, Any]:
    """A row for each episode of each. `swept` are the settings that tell them apart."""
    episodes = len(results[0].length)
    settings, missing = [each.settings.as_dict() for each in results], np.full(episodes, np.nan)
    table: dict[str, Any] = {
        name: [each.get(name) for each in settings for _ in range(episodes)] for name in swept
    }
    table["episode"] = np.tile(np.arange(1, episodes + 1), len(results))
    for name in {name: None for each in results for name in each.columns}:
        table[name] = np.concatenate([each.columns.get(name, missing) for each in results])
    return table


def chart(results: Sequence["Curves"], show: str | None = None) -> Chart:
    first = results[0]
    measured = [name for name in first.columns if all(name in each.columns for each in results)]
    measure = chosen_measure(show, dict.fromkeys(measured))
    shared, labels = told_apart([each.settings for each in results])
    lines = [
        episode_line(
            label,
            1,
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
    return curve_chart(first.world_title, " ".join(notes).strip(), lines, measure, unit)
