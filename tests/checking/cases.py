"""The programs, each with the settings that describe it and the mistake that it makes."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tests.checking import programs as p


class Case(NamedTuple):
    program: partial
    settings: dict
    mistake: str | None = None
    limit: int | None = 9
    dtype: type = float

    def table(self):
        shape = (6,) if self.settings["algo"] in ("td", "mc") else (6, 3)
        return np.full(shape, self.settings.get("init", 0), self.dtype)


def one_step(algo, bug=None, **more):
    settings = {
        "algo": algo,
        "alpha": 0.5,
        "gamma": 0.9,
        "epsilon": 0.3,
        "init": more.pop("init", 0),
    }
    planted = None if bug == "integer-table" else bug
    return Case(partial(p.one_step, algo=algo, bug=planted), settings, bug, **more)


def n_step(n, bug=None, off_policy=False):
    settings = {"algo": "sarsa", "n": n, "alpha": 0.25, "gamma": 0.9}
    settings |= {"behavior": "random", "target": "eps:0.6"} if off_policy else {}
    program = partial(p.n_step_sarsa, n=n, bug=bug, off_policy=off_policy)
    return Case(program, settings, bug and bug.split()[0])


def monte_carlo(bug=None, limit=None, **style):
    visits = "every" if style.get("every") else "first"
    settings = {"algo": "mc", "alpha": 0.25, "gamma": 0.9, "visits": visits}
    return Case(partial(p.monte_carlo, bug=bug, **style), settings, bug, limit)


def traces(algo, bug=None, **style):
    settings = {"algo": algo, "alpha": 0.1, "gamma": 0.9, "lam": 0.8}
    return Case(partial(p.with_traces, algo=algo, bug=bug, **style), settings, bug)


TD = {"algo": "td", "n": 3, "alpha": 0.25, "gamma": 0.9}
WEIGHTED = {"algo": "mc-control", "correction": "weighted", "visits": "every", "gamma": 0.9}
WEIGHTED |= {"behavior": "random", "target": "greedy"}
RIGHT = {
    "sarsa": one_step("sarsa"),
    "sarsa from 2, terminal row too": one_step("sarsa", init=2),
    "sarsa in float32": one_step("sarsa", dtype=np.float32),
    "q-learning": one_step("q-learning"),
    "expected sarsa": one_step("expected-sarsa"),
    "3-step sarsa": n_step(3),
    "off-policy 2-step sarsa": n_step(2, off_policy=True),
    "3-step td afterwards": Case(partial(p.n_step_td_afterwards, n=3), TD),
    "first-visit": monte_carlo(),
    "every-visit backwards": monte_carlo(every=True),
    "every-visit forwards": monte_carlo(every=True, backwards=False),
    "monte carlo through cut-offs": monte_carlo(limit=9),
    "off-policy monte carlo": Case(partial(p.off_policy_monte_carlo), WEIGHTED, limit=None),
    "tree backup": Case(partial(p.tree_backup, n=3), {"algo": "tree-backup", "n": 3, "gamma": 0.9}),
    "sarsa(λ)": traces("sarsa-lambda"),
    "q(λ), A′ before": traces("q-lambda"),
    "q(λ), A′ after": traces("q-lambda", draws="after"),
    "q(λ) with argmax": traces("q-lambda", first=True),
}
_WRONG = [
    one_step("sarsa", "terminal-bootstrap", init=2),
    one_step("q-learning", "terminal-bootstrap", init=2),
    one_step("sarsa", "cutoff-as-ending", init=2),
    one_step("q-learning", "cutoff-as-ending"),
    one_step("sarsa", "max-target"),
    one_step("expected-sarsa", "max-target"),
    one_step("q-learning", "sampled-target"),
    one_step("expected-sarsa", "sampled-target"),
    one_step("sarsa", "redrawn-action"),
    one_step("sarsa", "no-discount"),
    one_step("q-learning", "wrong-entry"),
    one_step("q-learning", "integer-table", dtype=int),
    one_step("q-learning", "missing-last-updates"),
    n_step(3, "no-discount"),
    n_step(3, "no-discount in the sum"),
    n_step(3, "window-length"),
    n_step(3, "window-length +"),
    n_step(3, "missing-last-updates"),
    n_step(2, "ratio-range", off_policy=True),
    monte_carlo("no-discount"),
    traces("sarsa-lambda", "no-discount"),
]
WRONG = {f"{k}: {case.settings['algo']}, {case.mistake}": case for k, case in enumerate(_WRONG)}
