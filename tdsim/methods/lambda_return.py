"""The offline λ-return algorithm (section 12.1)."""

from typing import Any

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.kernel.part import NONE, Floats, Scratch, floats
from tdsim.methods.explanation import Explanation, Family, Task
from tdsim.methods.method import Method
from tdsim.model.world import World
from tdsim.records import TermKind
from tdsim.settings.common import LAMBDA
from tdsim.settings.values import Settings

RETURNS_SHOWN = 12


class LambdaReturn(Method):
    name, title, section, task = "lambda-return", "offline λ-return", (12, 1), Task.PREDICTION
    summary = "After each episode, a weighted mean of all the n-step returns."
    uses = LAMBDA, BATCH
    keeps_episode, bootstraps_from = True, TermKind.STATE_VALUE

    lam: float
    values: Scratch[Floats]  # V(S_k) as it was during the episode, by time
    returns: Scratch[Floats]  # G^λ_k, by time

    def learn(self, agent: Agent, experience: Experience) -> None:
        if not agent.episode_over:
            return
        S, T, times = agent.S, agent.t + 1, agent.due()
        for k in range(T, times.start, -1):  # every target is fixed before any value moves
            self.values[k] = 0.0 if agent.is_terminal(k) else agent.V(S(k))
            self.returns[k - 1] = self.lambda_return(agent, k - 1)
        for t in times:
            if agent.notes.explains:
                self.note_mixture(agent, t)
            agent.update_V(S(t), self.lambda_return(agent, t), time=t)  # (12.4)

    def lambda_return(self, agent: Agent, t: int) -> float:
        """G^λ_t = R_t+1 + γ [(1 − λ) V(S_t+1) + λ G^λ_t+1], which is (12.3) as a recursion."""
        R, S_next, term = agent.R(t + 1), agent.S(t + 1), agent.notes.term
        if agent.is_terminal(t + 1):
            return R
        V = term(TermKind.STATE_VALUE, S_next, NONE, self.values[t + 1])
        if t == agent.t:  # a cut-off, where the estimate stands for all the rest
            return R + agent.gamma * V
        later = term(TermKind.RETURN, S_next, NONE, self.returns[t + 1])
        return R + agent.gamma * (1.0 - self.lam) * V + agent.gamma * self.lam * later

    def note_mixture(self, agent: Agent, t: int) -> None:
        """G_t:t+n has the weight (1 − λ) λ^(n−1), and the last takes all that is left (12.3)."""
        last, rewards, discount, left = min(agent.t + 1 - t, RETURNS_SHOWN), 0.0, 1.0, 1.0
        for n in range(1, last):
            rewards += discount * agent.window.reward(t + n)
            discount *= agent.gamma
            n_step_return = rewards + discount * self.values[t + n]
            agent.notes.mixed_return(n, (1.0 - self.lam) * left, n_step_return)
            left *= self.lam
        agent.notes.mixed_return(last, left, rewards + discount * self.returns[t + last - 1])

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation(
            "R + γ (1 − λ) V(S′) + γ λ G′",
            "12.4",
            idea="When the episode is over, move each value towards a mean of all its n-step "
            "returns, each weighted λ times the one before.",
            family=Family.LAMBDA_RETURN,
            where=("G′ is G one step later, and V is as it was during the episode",),
            constants=(("λ", settings.lam),),
        )

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        return {name: floats(settings.max_steps + 1) for name in ("values", "returns")}
