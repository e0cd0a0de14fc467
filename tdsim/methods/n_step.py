"""How the n-step methods describe themselves."""

from tdsim.methods.explanation import Explanation, Family, Rule
from tdsim.settings.values import Settings

MEAN = "V̄(s) = Σ π(a|s) Q(s,a)"
ONE_RATIO = "ρ = π/b for one action"


def plain_return(
    settings: Settings, estimate: str, equation: str, idea: str, *, weighted: bool
) -> Explanation:
    """Discounted rewards and then `estimate`, which has {} for the time."""
    one_step, where = settings.n == 1, ["Sⁿ is the state n steps on"] * (settings.n > 1)
    where += [MEAN] * ("V̄" in estimate) + ["ρ = the product of π/b"] * weighted
    return Explanation(
        f"R + γ {estimate.replace('{}', '′')}"
        if one_step
        else f"R + γ R′ + … + γⁿ {estimate.replace('{}', 'ⁿ')}",
        equation,
        idea=idea,
        family=Family.ONE_STEP if one_step else Family.N_STEP,
        rule=Rule.WEIGHTED_ERROR if weighted else Rule.ERROR,
        where=tuple(where),
        variant="" if settings.on_policy else "off-policy",
        uses_ratios=weighted,
        after_rewards=estimate,
    )


def recursive_return(
    settings: Settings, target: str, equation: str, variant: str, idea: str, last: str
) -> Explanation:
    """A target that holds G′, with the ratios inside it. `last` says where the recursion stops."""
    return Explanation(
        target,
        equation,
        idea=idea,
        family=Family.ONE_STEP if settings.n == 1 else Family.N_STEP,
        where=(f"G′ is G one step later; {last}", *[MEAN] * ("V̄" in target), ONE_RATIO),
        variant=variant,
        uses_ratios=not settings.on_policy,
    )
