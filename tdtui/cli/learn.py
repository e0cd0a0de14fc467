"""`tdtui learn`: what one run has learned."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tdsim import learned
from tdsim.errors import NoExactValuesError
from tdsim.exact.solution import exact_solution
from tdsim.history.saved import to_bytes
from tdsim.methods.explanation import Task
from tdsim.parsing import whole_number
from tdsim.runner import FOR_EVER, Runner
from tdsim.runtime.batch import check_early_stop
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
from tdtui.terminal.symbols import num, plural

FORMATS = (*results.FORMATS, "gif", "tdrun")
USUAL_EPISODES, MOST_SWEEPS = 500, 10_000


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
        _play(simulation._runner, steps, episodes, report)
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
    runner: Runner, steps: str | None, episodes: str | None, report: Callable[[float], None]
) -> None:
    plans = runner.settings.method.task is Task.DYNAMIC_PROGRAMMING
    last_step, last_episode = (
        FOR_EVER if given is None else whole_number(name, given, 0, 10**15)
        for name, given in (("steps", steps), ("episodes", episodes))
    )
    if by_itself := steps is None and episodes is None:
        to_the_end = runner.settings.experience is not None
        last_episode = MOST_SWEEPS if plans else FOR_EVER if to_the_end else USUAL_EPISODES
    check_early_stop(runner._run, last_episode)
    cut_off = 0
    while runner.steps < last_step and runner.episodes < last_episode:
        if (by_itself and runner.converged) or runner.finished:
            break
        cut_off += runner.advance(
            last_step - runner.steps, last_episode - runner.episodes
        ).truncated
        report(max(runner.steps / last_step, runner.episodes / last_episode))
    if cut_off:
        note(cut_off_note(cut_off, runner.settings))
    if by_itself and plans and not runner.converged:
        note(f"The values still change after {MOST_SWEEPS:,} sweeps. --episodes allows more.")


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
    table, settings = learned.value_table(simulation, show, in_text=True), simulation.settings
    print(f"{table.title}: {learned.progress(simulation)}\n")
    print_lines(as_text(table, show))
    sys.stdout.flush()
    if table.world.width == 1 or (value := _greedy_value(simulation)) is None:
        return
    line = f"\nThe greedy policy's expected return is {num(value, 7)}."
    try:
        optimal = exact_solution(table.world, GREEDY, settings.gamma)
        line += f" The best possible is {num(optimal.start_value_within(settings.max_steps), 7)}."
    except NoExactValuesError:
        pass
    print(line)
    if (length := learned.greedy_length(simulation)) > 0.5 * settings.max_steps > 50:
        print(
            f"Its episodes last {length:,.0f} steps on average, with a limit of "
            f"{plural(settings.max_steps, 'step')}: it goes round in circles."
        )
