"""n-step Q(σ) (section 7.6)."""

from tdsim.given.settings import BATCH
from tdsim.kernel.agent import Agent
from tdsim.kernel.experience import Experience
from tdsim.methods.explanation import Explanation
from tdsim.methods.method import Method
from tdsim.methods.n_step import recursive_return
from tdsim.records import TermKind
from tdsim.settings.common import TARGET, N
from tdsim.settings.setting import Setting, between
from tdsim.settings.values import Settings

SIGMA = Setting(
    "sigma", "S", "How much Q(σ) samples, 0 to 1. Default 0.5.", between(0, 1), 0.5, "σ"
)


def control_variate_return(agent: Agent, t: int, sigma: float | None) -> float:
    """G_t:h = R_t+1 + γ c_t+1 (G_t+1:h − Q(S_t+1, A_t+1)) + γ V̄(S_t+1)

    c = σ ρ + (1 − σ) π (7.17) or, with no σ, c = ρ (7.14). At the horizon G_h:h = Q(S_h, A_h), so
    the bracket is zero and only V̄(S_h) is left.
    """
    S, A, R, h = agent.S, agent.A, agent.R, agent.t + 1
    G, weight = 0.0, 1.0
    for k in range(t + 1, h + 1):
        G += weight * R(k)
        if agent.is_terminal(k):
            break
        weight *= agent.gamma
        G += weight * agent.mean_Q(S(k))
        if k != h:
            c = agent.rho(k)
            if sigma is not None:
                c = sigma * c + (1.0 - sigma) * agent.pi(k)
                agent.notes.branch(k, c)
            weight *= c
            G -= weight * agent.Q(S(k), A(k), TermKind.CONTROL)
    return G


class QSigma(Method):
    name, title, section = "q-sigma", "Q(σ)", (7, 6)
    summary = "Between tree backup (σ = 0) and sampling (σ = 1)."
    uses = N, TARGET, SIGMA, BATCH
    bootstraps_from = TermKind.MEAN_VALUE

    sigma: float

    def learn(self, agent: Agent, experience: Experience) -> None:
        for t in agent.due():
            G = control_variate_return(agent, t, self.sigma)
            agent.update_Q(agent.S(t), agent.A(t), G, time=t)

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return recursive_return(
            settings,
            "R + γ (σρ′ + (1−σ)π′) (G′ − Q(S′,A′)) + γ V̄(S′)",
            "7.17",
            "" if settings.on_policy else "off-policy",
            "At each step, mix following the action taken (σ) with averaging over all (1 − σ).",
            "G of the last step is R + γ V̄(S′)",
        )._replace(
            uses_ratios=not settings.on_policy and settings.n > 1 and settings.sigma > 0,
            constants=(("σ", settings.sigma),),
        )
