"""Every method by name: what it is, which settings it uses, and how to make one."""
# ruff: noqa: E501

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from tdsim import parsing
from tdsim.kernel.method import Method
from tdsim.kernel.part import floats, ints, shared
from tdsim.kernel.table import Table
from tdsim.methods import dynamic_programming as dp
from tdsim.methods import monte_carlo, q_sigma, sarsa, td, traces
from tdsim.methods.double_q import DoubleQ
from tdsim.methods.dyna_q import DynaQ
from tdsim.methods.expected_sarsa import ExpectedSarsa
from tdsim.methods.explanation import Explanation, Family, Rule, Task
from tdsim.methods.q_learning import QLearning
from tdsim.methods.tree_backup import TreeBackup
from tdsim.model.world import World
from tdsim.settings import common
from tdsim.settings.setting import Setting, between, one_of, whole_between

if TYPE_CHECKING:
    from tdsim.runtime.settings import Settings

Maker = Callable[[World, "Settings"], Method]


class Equation(NamedTuple):
    number: str  # in Sutton and Barto, 2nd edition
    target: str


@dataclass(frozen=True)
class MethodInfo:
    name: str
    title: str
    task: Task
    summary: str
    own_settings: str
    make: Maker
    equation: Callable[["Settings"], Equation]
    default_target: Literal["behavior", "greedy"] = "behavior"
    uses_ratio: Callable[["Settings"], bool] = lambda _: False
    whole_episodes: bool = False

    @property
    def settings(self) -> frozenset[str]:
        """The settings that this method uses. Giving it any other is an error."""
        names = "algo gamma init seed " + self.own_settings
        if self.task is not Task.DYNAMIC_PROGRAMMING:
            names += " alpha behavior actions max_steps"
        if self.task is Task.CONTROL:
            names += " epsilon"
        return frozenset(names.split())

    def explain(self, settings: "Settings") -> Explanation:
        number, target = self.equation(settings)
        title = f"{settings.n}-step {self.title}" if settings.n > 1 else self.title
        title = "TD(0)" if title == "TD" else title[0].upper() + title[1:]
        ratios = not settings.on_policy and self.uses_ratio(settings)
        plain = settings.correction == "ordinary" and self.name != "q-sigma"
        family = Family.N_STEP if settings.n > 1 else Family.ONE_STEP
        rule, after = Rule.WEIGHTED_ERROR if ratios and plain else Rule.ERROR, None
        if self.task is Task.DYNAMIC_PROGRAMMING:
            family, rule = Family.SWEEP, Rule.ASSIGNMENT
        elif "lam" in self.settings:
            family, rule = Family.TRACES, Rule.TRACE
        elif self.whole_episodes:
            family, after = Family.WHOLE_RETURN, ""
        elif self.name == "tree-backup":
            family = Family.TREE
        elif target.startswith("Σ"):
            after = target.split()[-1].replace("ₕ", "{}")
        off = not settings.on_policy and self.default_target == "behavior"
        variant = {"per-decision": "per-decision", "control-variate": "control variate"}.get(
            settings.correction, "off-policy" * off
        )
        constants = (("σ", settings.sigma),) * (self.name == "q-sigma")
        return Explanation(
            title, number, target, family, rule, (), variant, ratios, after, constants,
            settings.planning * (self.name == "dyna-q"),
        )  # fmt: skip


def make_table(world: World, init: float, *, per_action: bool, copies: int = 1) -> Table:
    sizes = world.action_counts if per_action else (~world.terminal).astype(np.int64)
    width = world.width if per_action else 1
    initial = np.tile(np.where(np.arange(width) < sizes[:, None], init, 0.0), (copies, 1))
    return Table(
        rows=len(initial),
        width=width,
        full_rows=bool(np.all(sizes[~world.terminal] == width)),
        row_sizes=shared(np.tile(sizes, copies)),
        initial=shared(initial),
        values=floats(initial.size),
        counts=ints(initial.size),
    )


def _by_correction(*classes: type[Method]) -> Maker:
    corrections = ("ordinary", "per-decision", "control-variate")
    return lambda _, settings: classes[corrections.index(settings.correction)]()


def _monte_carlo(cls: type[monte_carlo.MonteCarlo]) -> Maker:
    return lambda world, settings: cls(
        first_visit=settings.visits == "first",
        returns=floats(settings.max_steps),
        ratios=floats(settings.max_steps),
        seen_in=ints(world.action_ids.size),
    )


def _traces(cls: type[traces.Traces]) -> Maker:
    return lambda world, settings: cls(
        lam=settings.lam,
        replacing=settings.traces == "replacing",
        z=floats(world.action_ids.size),
        live=ints(world.action_ids.size),
    )


def _double_q(world: World, settings: "Settings") -> Method:
    return DoubleQ(both=make_table(world, settings.init, per_action=True, copies=2))


def _dyna_q(world: World, settings: "Settings") -> Method:
    pairs, states = world.action_ids.size, len(world.states)
    return DynaQ(
        planning=settings.planning,
        model_reward=floats(pairs),
        model_next=ints(pairs),
        model_ends=ints(pairs),
        known_states=ints(states),
        tried_actions=ints(pairs),
        tried_counts=ints(states),
    )


def _sweeps(cls: Callable[..., dp.Sweeps], world: World, **extra: object) -> Method:
    order = np.flatnonzero(~world.terminal)
    return cls(
        order=shared(order),
        order_count=len(order),
        action_counts=shared(world.action_counts),
        q=floats(world.width),
        **extra,
    )


def _always(number: str, target: str) -> Callable[["Settings"], Equation]:
    return lambda _: Equation(number, target)


def _td_equation(settings: "Settings") -> Equation:
    if settings.correction == "per-decision":
        return Equation("§7.4", "ρ (R + γ G′)")
    if settings.correction == "control-variate":
        return Equation("7.13", "ρ (R + γ G′) + (1 − ρ) V(S)")
    number = "7.9" if not settings.on_policy else "6.2" if settings.n == 1 else "7.2"
    return Equation(number, "R + γ V(S′)" if settings.n == 1 else "Σ γⁱR + γⁿ V(Sₕ)")


def _sarsa_equation(settings: "Settings") -> Equation:
    if settings.correction == "per-decision":
        return Equation("§7.4", "R + γ ρ′ G′")
    if settings.correction == "control-variate":
        return Equation("7.14", "R + γ ρ′ (G′ − Q(S′,A′)) + γ V̄(S′)")
    number = "7.11" if not settings.on_policy else "6.7" if settings.n == 1 else "7.5"
    return Equation(number, "R + γ Q(S′,A′)" if settings.n == 1 else "Σ γⁱR + γⁿ Q(Sₕ,Aₕ)")


def _expected_sarsa_equation(settings: "Settings") -> Equation:
    if settings.n == 1:
        return Equation("6.9", "R + γ V̄(S′)")
    return Equation("7.7", "Σ γⁱR + γⁿ V̄(Sₕ)")


METHODS = {
    info.name: info
    for info in (
        MethodInfo(
            "td", "TD", Task.PREDICTION, "State values from n rewards and an estimate.",
            "n target correction",
            _by_correction(td.TD, td.PerDecisionTD, td.ControlVariateTD), _td_equation,
            uses_ratio=lambda _: True,
        ),
        MethodInfo(
            "mc", "Monte Carlo", Task.PREDICTION, "State values from whole returns.",
            "visits target",
            _monte_carlo(monte_carlo.MonteCarloPrediction), _always("6.1", "R + γ G′"),
            uses_ratio=lambda _: True, whole_episodes=True,
        ),
        MethodInfo(
            "td-lambda", "TD(λ)", Task.PREDICTION, "Each TD error reaches every state on the trace.",
            "lam traces",
            _traces(traces.TDLambda), _always("12.7", "R + γ V(S′)"),
        ),
        MethodInfo(
            "sarsa", "Sarsa", Task.CONTROL, "Action values from n rewards and an estimate.",
            "n target correction",
            _by_correction(sarsa.Sarsa, sarsa.PerDecisionSarsa, q_sigma.ControlVariateSarsa),
            _sarsa_equation,
            uses_ratio=lambda _: True,
        ),
        MethodInfo(
            "expected-sarsa", "Expected Sarsa", Task.CONTROL, "Sarsa, averaged over the last action.",
            "n target",
            lambda *_: ExpectedSarsa(), _expected_sarsa_equation,
            uses_ratio=lambda settings: settings.n > 1,
        ),
        MethodInfo(
            "q-learning", "Q-learning", Task.CONTROL, "Learns the greedy policy while exploring.",
            "",
            lambda *_: QLearning(), _always("6.8", "R + γ max Q(S′,·)"),
            default_target="greedy",
        ),
        MethodInfo(
            "double-q", "Double Q-learning", Task.CONTROL, "One table picks, the other judges.",
            "",
            _double_q, _always("6.10", "R + γ Q₂(S′, argmax Q₁(S′,·))"),
            default_target="greedy",
        ),
        MethodInfo(
            "tree-backup", "tree backup", Task.CONTROL, "Off-policy over n steps with no ratios.",
            "n target",
            lambda *_: TreeBackup(), _always("7.16", "R + γ Σ π Q(S′,a≠A′) + γ π(A′|S′) G′"),
            default_target="greedy",
        ),
        MethodInfo(
            "q-sigma", "Q(σ)", Task.CONTROL, "Between tree backup (σ = 0) and sampling (σ = 1).",
            "n target sigma",
            lambda _, settings: q_sigma.QSigma(sigma=settings.sigma),
            _always("7.17", "R + γ (σρ′ + (1−σ)π′) (G′ − Q(S′,A′)) + γ V̄(S′)"),
            uses_ratio=lambda settings: settings.n > 1 and settings.sigma > 0,
        ),
        MethodInfo(
            "mc-control", "Monte Carlo control", Task.CONTROL, "Action values from whole returns.",
            "visits",
            _monte_carlo(monte_carlo.MonteCarloControl), _always("§5.4", "R + γ G′"),
            whole_episodes=True,
        ),
        MethodInfo(
            "sarsa-lambda", "Sarsa(λ)", Task.CONTROL, "Sarsa with eligibility traces.",
            "lam traces",
            _traces(traces.SarsaLambda), _always("§12.7", "R + γ Q(S′,A′)"),
        ),
        MethodInfo(
            "q-lambda", "Watkins's Q(λ)", Task.CONTROL, "Q-learning with traces, cut on exploring.",
            "lam traces",
            _traces(traces.WatkinsQLambda), _always("§12.10", "R + γ max Q(S′,·)"),
            default_target="greedy",
        ),
        MethodInfo(
            "dyna-q", "Dyna-Q", Task.CONTROL, "Q-learning that also replays remembered steps.",
            "planning",
            _dyna_q, _always("§8.2", "R + γ max Q(S′,·)"),
            default_target="greedy",
        ),
        MethodInfo(
            "policy-evaluation", "Policy evaluation", Task.DYNAMIC_PROGRAMMING, "A policy's values, by sweeps.",
            "target",
            lambda world, _: _sweeps(dp.PolicyEvaluation, world),
            _always("4.5", "Σ π(a|s) Σ p [r + γ V(s′)]"),
        ),
        MethodInfo(
            "policy-iteration", "Policy iteration", Task.DYNAMIC_PROGRAMMING, "Evaluate, improve, repeat.",
            "sweeps",
            lambda world, settings: _sweeps(
                dp.PolicyIteration, world,
                sweeps=settings.sweeps, policy=floats(world.action_ids.size),
            ),
            _always("4.5", "Σ π(a|s) Σ p [r + γ V(s′)]"),
            default_target="greedy",
        ),
        MethodInfo(
            "value-iteration", "Value iteration", Task.DYNAMIC_PROGRAMMING, "Optimal values from the model.",
            "",
            lambda world, _: _sweeps(dp.ValueIteration, world),
            _always("4.10", "max Σ p [r + γ V(s′)]"),
            default_target="greedy",
        ),
    )
}  # fmt: skip

SETTINGS = {
    setting.name: setting
    for setting in (
        Setting(
            "algo", "METHOD", "The method. Default: the world's own.",
            lambda _, value, __: parsing.choice("method", value, METHODS), "sarsa",
        ),
        common.N, common.ALPHA, common.EPSILON, common.GAMMA, common.LAMBDA,
        one_of("traces", "accumulating (default) or replacing.", ("accumulating", "replacing")),
        Setting(
            "sigma", "S", "How much Q(σ) samples, 0 to 1. Default 0.5.", between(0, 1), 0.5, "σ"
        ),
        Setting(
            "planning", "N", "Dyna-Q's planned updates a step, 0 to 1000. Default 5.",
            whole_between(0, 1000), 5,
        ),
        one_of("visits", "Monte Carlo: first (default) or every.", ("first", "every")),
        Setting(
            "sweeps", "N", "Most sweeps that policy iteration spends on a policy. Default 100.",
            whole_between(1, common.MAX_STEPS), 100,
        ),
        common.INIT, common.BEHAVIOR, common.TARGET, common.CORRECTION, common.ACTIONS,
        common.STEP_LIMIT, common.SEED,
    )
}  # fmt: skip
