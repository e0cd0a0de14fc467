"""Every method again, plain and slow, from the book's recursive definitions.

Nothing here uses the engine's methods or kernel. A reference replays the transitions in a
simulation's records, works out each update for itself and asserts that the record agrees.
"""

from tests.engine.mdps import Mdp
from tests.engine.reference import monte_carlo, n_step, one_step, traces
from tests.engine.reference.learner import Learner, Setup

LEARNERS: dict[str, type[Learner]] = {
    "td": n_step.TD,
    "sarsa": n_step.Sarsa,
    "expected-sarsa": n_step.ExpectedSarsa,
    "tree-backup": n_step.TreeBackup,
    "q-sigma": n_step.QSigma,
    "q-learning": one_step.QLearning,
    "double-q": one_step.DoubleQ,
    "dyna-q": one_step.DynaQ,
    "dyna-q-plus": one_step.DynaQPlus,
    "prioritized-sweeping": one_step.PrioritizedSweeping,
    "lambda-return": traces.LambdaReturn,
    "mc": monte_carlo.Prediction,
    "mc-control": monte_carlo.Control,
    "td-lambda": traces.TDLambda,
    "sarsa-lambda": traces.SarsaLambda,
    "q-lambda": traces.WatkinsQLambda,
}


def reference_for(mdp: Mdp, algo: str, **settings) -> Learner:
    return LEARNERS[algo](mdp, Setup(**settings))
