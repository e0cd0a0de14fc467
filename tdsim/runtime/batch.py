"""Puts a batch run together, keeps its memory, and writes a pass down."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from tdsim.errors import DivergedError, InputError, TdsimError
from tdsim.kernel.agent import Agent
from tdsim.kernel.batch import BatchRun, KeptSteps, NotSettlingError, Replayer
from tdsim.kernel.experience import GOES_ON, TRUNCATED, Given
from tdsim.kernel.notes import Notes
from tdsim.kernel.part import NONE, Mark, floats, ints
from tdsim.kernel.run import Run
from tdsim.methods.memory import State, among, require
from tdsim.methods.whole_returns import SAMPLE_MEAN
from tdsim.model.world import World
from tdsim.records import Pass, Step, Term, TermKind, Update
from tdsim.runtime.sums import Sum, summands_of
from tdsim.settings.values import Settings

MOST_KEPT = 250_000  # steps from a world
MOST_WORK = 10**7  # episodes × steps; a larger file has passes only at its end
MOST_EXPLAINED = 600  # rewards read in a pass; a longer one is compiled, and shows no terms

ARRAYS = [name for name, field in KeptSteps.fields.items() if field.mark is Mark.SCRATCH]
NUMBERS = ("passing", "ending", "passes", "all_passes", "least_error", "last_progress", "scale")
FLOATS = ("chances", "rewards", "next_chances")


def check_batch_settings(world: World, settings: Settings) -> None:
    if settings.alpha.varies and settings.alpha != SAMPLE_MEAN:
        raise InputError("With batch, alpha is a number or 1/n, since every pass is like the last.")
    if world.later:
        raise InputError("This world changes during a run, and batch would mix its two forms.")


def check_early_stop(run: Run, last_episode: int) -> None:
    """For those who would take the estimates after this episode for a result."""
    if isinstance(run, BatchRun) and not run.after_each_episode:
        assert isinstance(run.experience, Given)
        if 0 < last_episode < np.count_nonzero(run.experience.endings):
            raise InputError(
                "There are so many given steps that batch makes its passes only after the last. "
                "To learn from fewer episodes, give only those."
            )


def batch_run(run: Run, second: Agent, world: World, settings: Settings) -> BatchRun:
    """From an ordinary run and a second agent like its own, which is to replay the steps."""
    agent, source, ratios = run.agent, run.experience, settings.explanation.uses_ratios
    room, work = MOST_KEPT, 0
    if isinstance(source, Given):
        room, work = source.count, source.count * int(np.count_nonzero(source.endings))
    arrays: dict[str, Any] = {name: (floats if name in FLOATS else ints)(room) for name in ARRAYS}
    kept = KeptSteps(
        merges=settings.is_one_step,
        keeps_b=ratios,
        width=world.width,
        latest=ints(world.action_ids.size),
        **arrays,
    )
    np.asarray(kept.latest)[:] = NONE
    entries = len(agent.table.values)
    replayer = Replayer(
        **{name: getattr(second, name) for name in Agent.fields},
        errors=floats(entries),
        ratios=floats(entries),
        updates=ints(entries),
    )
    replayer.on_show, replayer.window.keeps_b = False, ratios
    own = {name: getattr(run, name) for name in Run.fields}
    return BatchRun(**own, kept=kept, replayer=replayer, after_each_episode=work <= MOST_WORK)


def explained_batch(error: Exception, run: Run, which_run: str) -> TdsimError:
    if isinstance(error, NotSettlingError):
        return DivergedError(
            f"The batch updates do not settle after episode {run.agent.episodes + 1:,}{which_run}. "
            "Its steps may go round for ever at gamma 1, or alpha may be too small or too large."
        )
    return InputError(f"Batch updating keeps at most {MOST_KEPT:,} steps{which_run}.")


# Its memory


def saved_batch(run: Run) -> State:
    if not isinstance(run, BatchRun):
        return {}
    kept = run.kept
    state = {f"kept_{name}": np.array(getattr(kept, name)[: kept.count]) for name in ARRAYS}
    state |= {
        f"batch_{name}": np.array(run.fields[name].kind(getattr(run, name))) for name in NUMBERS
    }
    return state | {"kept_latest": np.array(kept.latest)}


def load_batch(run: Run, state: State) -> None:
    if isinstance(run, BatchRun):
        run.kept.count = len(state["kept_states"])
        for name in (*ARRAYS, "latest"):
            array = state[f"kept_{name}"]
            np.asarray(getattr(run.kept, name))[: len(array)] = array
        for name in NUMBERS:
            setattr(run, name, state[f"batch_{name}"].item())


def check_batch(run: BatchRun, state: State, world: World, settings: Settings) -> None:
    """For a state from a file. Compiled code indexes with it."""
    kept = {name: state[f"kept_{name}"] for name in (*ARRAYS, "latest")}
    count, what = len(kept["states"]), "the kept steps"
    require(count <= len(run.kept.states) and all(len(kept[n]) == count for n in ARRAYS), what)
    require(count or not state["batch_passing"], what)
    require(0 <= state["batch_ending"] <= TRUNCATED and state["batch_passes"] >= 0, what)
    require(0 <= state["batch_all_passes"] <= state["steps"], what)
    require(among(kept["states"], ~world.terminal), what)
    require(among(kept["next_states"], np.ones(len(world.states), bool)), what)
    for name, low, high in (
        ("actions", 0, world.action_counts[kept["states"]]),
        ("next_actions", NONE, world.action_counts[kept["next_states"]]),
        ("endings", GOES_ON, TRUNCATED + 1),
        ("repeats", 1, np.inf),
        ("earlier", NONE, np.arange(count)),
        ("latest", NONE, count),
    ):
        require(((kept[name] >= low) & (kept[name] < high)).all(), what)
    if not run.kept.merges:
        goes_on = kept["endings"] == GOES_ON
        require((kept["next_states"][:-1] == kept["states"][1:])[goes_on[:-1]].all(), what)
        *lengths, last = np.diff(np.flatnonzero(~goes_on), prepend=-1, append=count - 1)
        require(max(lengths, default=0) <= settings.max_steps and last <= state["t"], what)
        require(not last or kept["next_states"][-1] == state["states"][-1], what)


# The record of a pass


class _Terms(Notes):
    """Adds up, for each entry, the terms of all its targets."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.sums: Any = defaultdict(lambda: defaultdict(float))

    def reward(self, k: int, value: float) -> float:
        return Sum.of(Term(TermKind.REWARD, None, "", None, 1.0, value))

    def term(self, kind: TermKind, state: int, action: int, value: float) -> float:
        name = None if action == NONE else self.world.action_name(state, action)
        return Sum.of(Term(kind, None, self.world.states[state], name, 1.0, value))

    def update(
        self, entry: int, time: int, old: float, target: float, rho: float, alpha: float, new: float
    ) -> None:
        for weight, term in summands_of(target):
            if term.kind in (TermKind.REWARD, TermKind.RETURN, TermKind.CONSTANT):
                self.sums[entry][term.kind] += rho * weight * term.value
            else:
                self.sums[entry][term] += rho * weight

    def means(self, entry: int, total: float) -> tuple[Term, ...]:
        """The mean reward, and each estimate with its mean weight."""
        terms = [
            each._replace(weight=amount / total)
            if isinstance(each, Term)
            else Term(each, None, "", None, 1.0, amount / total)
            for each, amount in self.sums[entry].items()
        ]
        return tuple(sorted(terms, key=lambda term: (bool(term.state), -abs(term.weight))))


def record_pass(
    run: BatchRun, world: World, settings: Settings, compiled_step: Callable[[], None]
) -> Step:
    """Make one pass, and give its summed update of each entry."""
    agent, replayer, kept, terms = run.agent, run.replayer, run.kept, _Terms(world)
    episode, t = agent.episodes + 1, agent.t - (run.ending == GOES_ON)
    if kept.count * settings.n > MOST_EXPLAINED:
        compiled_step()
    else:
        silent, replayer.notes = replayer.notes, terms
        try:
            run.step()
        finally:
            replayer.notes = silent
    updates, counts = [], []
    for entry in np.flatnonzero(replayer.ratios).tolist():
        state, action = divmod(entry, agent.table.width)
        old, named = replayer.table.values[entry], agent.learns_q or None
        updates.append(
            Update(
                world.states[state], named and world.action_name(state, action), old,
                old + replayer.mean_error(entry), 1.0, run.share(entry), agent.table.values[entry],
                terms=terms.means(entry, replayer.ratios[entry]),
            )
        )  # fmt: skip
        counts.append(replayer.updates[entry])
    largest = max((abs(update.new - update.old) for update in updates), default=0.0)
    summary = Pass(run.passes, run.transitions(), tuple(counts), largest, not run.passing)
    first = updates[0].state if updates else world.states[kept.states[0]]
    return Step(agent.steps, episode, t, first, updates=tuple(updates), batch=summary)
