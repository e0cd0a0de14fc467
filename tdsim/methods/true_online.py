"""True online TD(λ) and Sarsa(λ), which use dutch traces (sections 12.5 and 12.7)."""

from tdsim.kernel.agent import Agent, sound
from tdsim.kernel.experience import Experience
from tdsim.methods.eligibility import MethodWithTrace, explain_traces
from tdsim.methods.explanation import Explanation
from tdsim.records import TermKind
from tdsim.settings.values import Settings


class TrueOnline(MethodWithTrace):
    """With a constant α, these make exactly the updates of the online λ-return algorithm."""

    old_estimate: float = 0.0  # V_old: what the last step bootstrapped from
    has_old_estimate: bool = False

    def update_truly(self, agent: Agent, S: int, A: int, R: float, ahead: float) -> None:
        """The book's box, for a table: x is 1 at the present entry and 0 at every other."""
        z, table, here = self.z, agent.table, agent.table.entry(S, A)
        V, G = table.value(S, A), R if agent.terminated else R + agent.gamma * ahead
        delta = float(G) - V
        if agent.t == 0:
            z.clear()
        drift = V - self.old_estimate if self.has_old_estimate else 0.0
        z.decay(agent.gamma * self.lam)
        alpha = agent.alpha.at(table.count_update(here))
        z.set(here, z.values[here] + 1.0 - alpha * z.values[here])  # (12.11)
        for index in range(z.live_count):
            entry = z.live[index]
            old, trace, alpha = (
                table.values[entry],
                z.values[entry],
                agent.alpha.at(table.counts[entry]),
            )
            correction = alpha * drift * (trace - (entry == here))
            change = alpha * delta * trace + correction
            agent.notes.trace_update(entry, old, G, trace, alpha, sound(old + change), correction)
            table.add(entry, change)
        self.old_estimate, self.has_old_estimate = float(ahead), not agent.episode_over

    @classmethod
    def explained(cls, settings: Settings, target: str, equation: str, letter: str) -> Explanation:
        idea = "As with ordinary traces, but corrected for values that moved during the episode."
        return explain_traces(settings, target, equation, idea)._replace(
            variant="true online",
            where=(
                "z fades by γλ at each step; where the agent is, it then becomes (1 − α) z + 1",
                f"correction = α ({letter} − {letter}_old) (z − x); x = 1 where the agent is",
            ),
        )


class TrueOnlineTD(TrueOnline):
    bootstraps_from = TermKind.STATE_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, _, R, S_next = agent.transition()
        self.update_truly(agent, S, 0, R, 0.0 if agent.terminated else agent.V(S_next))

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return cls.explained(settings, "R + γ V(S′)", "§12.5", "V")


class TrueOnlineSarsa(TrueOnline):
    draws_ahead, bootstraps_from = True, TermKind.ACTION_VALUE

    def learn(self, agent: Agent, experience: Experience) -> None:
        S, A, R, S_next = agent.transition()
        ahead = 0.0 if agent.terminated else agent.Q(S_next, experience.next_action(agent))
        self.update_truly(agent, S, A, R, ahead)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return cls.explained(settings, "R + γ Q(S′,A′)", "§12.7", "Q")
