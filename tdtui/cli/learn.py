"""`tdtui learn`: what one run has learned."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from tdsim import learned
from tdsim.errors import NoExactValuesError
from tdsim.exact.solution import exact_solution
from tdsim.history.saved import to_bytes
from tdsim.methods.explanation import Task
from tdsim.settings.policies import GREEDY
from tdsim.simulation import Simulation
from tdtui.cli.options import (
    format_option,
    note,
    out_options,
    printed_form,
    settings_options,
    take_world,
    world_options,
)
from tdtui.cli.output import (
    cut_off_note,
    print_csv,
    print_json,
    print_lines,
    progress_bar,
    write_out,
)
from tdtui.export import results
from tdtui.export.destination import check_destination
from tdtui.export.values import as_text, q_by_name
from tdtui.terminal.symbols import num

FORMATS = (*results.FORMATS, "gif", "tdrun")
USUAL_EPISODES = 500


@click.command()
@world_options(required=False)
@click.option(
    "--episodes", metavar="N",
    help=f"Stop after this many episodes. Default {USUAL_EPISODES}.",
)  # fmt: skip
@click.option("--steps", metavar="N", help="Stop after this many steps.")
@format_option("table", "json", "csv")
@out_options(FORMATS, "vq", "v or q: state values or action values.")
@settings_options
def learn(
    steps: str | None,
    episodes: str | None,
    form: str,
    out: Path | None,
    show: str | None,
    force: bool,
    **options: Any,
) -> None:
    """Print or save what one run has learned.

    Dynamic programming runs until it converges, and given steps to their end.
    """
    kind, printed = check_destination(out, FORMATS, overwrite=force), printed_form(form, out)
    simulation = Simulation(take_world(options), rmse=False, **options)
    with progress_bar("Learning") as report:
        _play(simulation, steps, episodes, report)
    if out:
        write_out(out, _file(simulation, kind, show), force)
    if printed == "csv":
        columns = learned.columns(simulation._tables(), show)
        print_csv(columns, results.rows_of(columns))
    elif printed == "json":
        print_json(_as_json(simulation))
    elif printed:
        _print_table(simulation, show)


def _file(simulation: Simulation, kind: str, show: str | None) -> bytes:
    if kind not in ("gif", "tdrun"):
        return results.learned_file(simulation, kind, show)
    with progress_bar("Writing") as report:
        timeline = simulation._journal.replay(simulation.steps)
        return (
            results.film_file(timeline, show, report) if kind == "gif" else to_bytes([timeline], {})
        )


def _play(
    simulation: Simulation, steps: Any, episodes: Any, report: Callable[[float], None]
) -> None:
    settings, cut_off, whole = simulation.settings, 0, None
    ends = settings.experience is not None or settings.method.task is Task.DYNAMIC_PROGRAMMING
    if steps is None and episodes is None and not ends:
        episodes = USUAL_EPISODES
    for left in simulation._until(steps, episodes):
        whole = whole or left
        report(1 - min(left[0] / whole[0], left[1] / whole[1]))
        cut_off += simulation._runner.advance(*left).truncated
    if cut_off:
        note(cut_off_note(cut_off, settings))
    if simulation.finished and simulation.t and (settings.method.keeps_episode or settings.n > 1):
        note(
            "The steps stop in the middle of an episode, so the updates that wait for later "
            "rewards were not made. If it ends there, say so in a column terminated."
        )
    if simulation._runner.is_passing:
        note("The batch passes have not converged: each counts as a step. Give --episodes instead.")


def _greedy_value(simulation: Simulation) -> float | None:
    try:
        return simulation.evaluate()
    except NoExactValuesError as error:
        note(str(error))
        return None


def _as_json(simulation: Simulation) -> dict[str, Any]:
    tables = simulation._runner.tables
    result = {
        "settings": simulation.settings.as_dict(),
        "episodes": simulation.episodes,
        "steps": simulation.steps,
        "values": simulation.values,
    }
    if tables.learns_q:
        result["q"] = q_by_name(tables.world, tables.q)
    return result | {"policy": simulation.policy, "greedy_value": _greedy_value(simulation)}


def _print_table(simulation: Simulation, show: str | None) -> None:
    table = learned.value_table(simulation, show, in_text=True)
    print(f"{table.title}: {learned.progress(simulation)}\n")
    print_lines(as_text(table, show))
    sys.stdout.flush()
    if table.world.width == 1 or (value := _greedy_value(simulation)) is None:
        return
    print(f"\nThe greedy policy's expected return is {num(value, 7)}.", end="", flush=True)
    with suppress(NoExactValuesError):
        limit = learned.step_limit(simulation)
        optimal = exact_solution(table.world, GREEDY, simulation.settings.gamma)
        best = optimal.start_value_within(limit)
        print(f" The best possible is {num(best, 7)}.", end="")
        if value < best and 4 * optimal.mean_length < limit / 2 < learned.greedy_length(simulation):
            print(f"\nIt tends to go round in circles until the limit of {limit:,} steps.", end="")
    print()
