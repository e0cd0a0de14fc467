"""What the Monte Carlo methods share: the returns of a finished episode, and which count."""

from collections.abc import Mapping
from typing import Any

from tdsim.errors import InputError
from tdsim.kernel.agent import Agent
from tdsim.kernel.part import (
    NONE,
    Floats,
    Ints,
    Scratch,
    Unchanging,
    floats,
    ints,
)
from tdsim.kernel.schedules import Power
from tdsim.methods.explanation import Explanation, Family, Rule
from tdsim.methods.method import Method, entry_count
from tdsim.model.world import World
from tdsim.records import TermKind
from tdsim.settings.setting import one_of
from tdsim.settings.values import Settings

NEGLIGIBLE_DISCOUNT = 0.001
SAMPLE_MEAN = Power(exponent=1.0)
VISITS = one_of("visits", "Monte Carlo: first (default) or every.", ("first", "every"))


class WholeReturns(Method):
    keeps_episode = True

    first_visit: Unchanging[bool]
    first_times: Scratch[Ints]  # when each entry was first visited in the episode
    returns: Scratch[Floats]  # G_t, by time
    ratios: Scratch[Floats]  # ρ_t:T−1, by time

    def finished_times(self, agent: Agent) -> range:
        """The times to learn from: none until the episode is over.

        After a cut-off they are only those so long ago that the missing rewards hardly count.
        """
        if not agent.episode_over:
            return range(0)
        times, discount = agent.due(), agent.gamma
        for t in range(times.stop - 1, times.start - 1, -1):
            self.first_times[agent.table.entry(agent.S(t), agent.column(t))] = t
        stop = times.stop
        while agent.truncated and stop > times.start and discount >= NEGLIGIBLE_DISCOUNT:
            stop, discount = stop - 1, discount * agent.gamma
        return range(times.start, stop)

    def counts(self, agent: Agent, t: int) -> bool:
        entry = agent.table.entry(agent.S(t), agent.column(t))
        return not self.first_visit or self.first_times[entry] == t

    def whole_return(self, agent: Agent, t: int, later: float) -> float:
        """G_t = R_t+1 + γ G_t+1   (3.9)"""
        if t == agent.t:
            return agent.R(t + 1)
        later = agent.notes.term(TermKind.RETURN, agent.S(t + 1), NONE, float(later))
        return agent.R(t + 1) + agent.gamma * later

    def work_back(self, agent: Agent, first: int) -> None:
        """Fill in the returns and ratios, from the end of the episode."""
        G, W = 0.0, 1.0
        for t in range(agent.t, first - 1, -1):
            G, rho = self.whole_return(agent, t, G), agent.rho(t, noted=False)
            W = W * rho if rho > 0.0 else 0.0  # 0 even after an overflow
            self.returns[t], self.ratios[t] = G, W

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        return {
            "first_visit": settings.visits == "first",
            "first_times": ints(entry_count(world, settings.method.task)),
            "returns": floats(settings.max_steps + 1),
            "ratios": floats(settings.max_steps),
        }

    @classmethod
    def defaults(cls, usual: Mapping[str, Any]) -> Mapping[str, Any]:
        return {"alpha": SAMPLE_MEAN} if usual["correction"] == "weighted" else {}

    @classmethod
    def check_settings(cls, settings: Settings) -> None:
        if settings.correction == "weighted" and settings.alpha != SAMPLE_MEAN:
            raise InputError(
                "Weighted importance sampling takes a weighted mean of the returns, so its step "
                "size is set for it. Leave alpha out, or give 1/n."
            )


def explain_whole_return(settings: Settings, equation: str, idea: str) -> Explanation:
    weighted = settings.correction == "weighted"
    variants = ["every-visit"] * (settings.visits == "every")
    variants += ["weighted"] if weighted else ["off-policy"] * (not settings.on_policy)
    where = ["ρ = the product of π/b"] * (not settings.on_policy)
    where += ["α = 1/C, where C is the sum of this entry's ρ so far"] * weighted
    return Explanation(
        "R + γ G′",
        equation,
        idea=idea,
        family=Family.WHOLE_RETURN,
        rule=Rule.ERROR if settings.on_policy else Rule.WEIGHTED_ERROR,
        where=tuple(where),
        variant=", ".join(variants),
        uses_ratios=not settings.on_policy,
        after_rewards="",
    )
