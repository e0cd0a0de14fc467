"""Every method, and other kinds of world, as a share of windy Sarsa's rate just after."""

import importlib.util
import time
from collections.abc import Iterator
from typing import Any

import tdsim

SECONDS = 0.5
OTHER_CASES: list[tuple[str, dict[str, Any]]] = [
    ("windy", {"algo": "sarsa", "n": 3}),
    ("windy", {"algo": "sarsa", "n": 3, "behavior": "eps:0.3", "target": "eps:0.1", "alpha": 0.1}),
    ("windy", {"algo": "sarsa", "n": 64, "alpha": 0.05}),
    ("windy", {"algo": "sarsa", "behavior": "softmax:0.5"}),
    ("windy", {"algo": "sarsa", "alpha": "1/n^0.7"}),
    ("windy", {"algo": "sarsa-lambda", "traces": "dutch"}),
    ("random-walk-19", {"algo": "td-lambda", "traces": "dutch"}),
    ("windy", {"algo": "value-iteration", "order": "synchronous"}),
    ("blackjack", {"algo": "mc", "correction": "weighted", "target": "optimal"}),
    ("blackjack", {"algo": "mc-control", "correction": "weighted", "target": "greedy"}),
    ("windy-king", {"algo": "sarsa"}),
    ("windy-stochastic", {"algo": "sarsa"}),
    ("windy-stochastic", {"algo": "tree-backup", "n": 3}),
    ("max-bias", {"algo": "double-q"}),
    ("grid", {"algo": "q-learning", "size": 30}),
    ("grid", {"algo": "q-learning", "size": 300}),
    ("grid", {"algo": "sarsa-lambda", "size": 30}),
    ("grid", {"algo": "sarsa-lambda", "size": 300}),
    ("gym:Taxi", {"algo": "q-learning"}),
    ("gym:FrozenLake8x8", {"algo": "expected-sarsa"}),
]


def rate(world: str, **settings: Any) -> float:
    simulation = tdsim.Simulation(world, compiled=True, rmse=False, **settings)
    simulation.run(steps=1000)
    started = time.process_time()
    while time.process_time() - started < SECONDS:
        simulation._runner.advance()
    return (simulation.steps - 1000) / (time.process_time() - started)


def measure() -> Iterator[tuple[str, str]]:
    for world, settings in [*(("windy", {"algo": name}) for name in tdsim.METHODS), *OTHER_CASES]:
        if world.startswith("gym:") and not importlib.util.find_spec("gymnasium"):
            continue
        found, usual = rate(world, **settings), rate("windy", algo="sarsa")
        label = " ".join([world, *(f"--{name} {value}" for name, value in settings.items())])
        yield label, f"{found / 1e6:.3g}M steps per CPU second ({found / usual:.2g})"
    simulation, started = tdsim.Simulation("windy"), time.process_time()
    steps = sum(1 for _ in simulation.trace(steps=20_000))
    yield (
        "An explained step, from Python",
        f"{(time.process_time() - started) / steps * 1e6:.0f} µs",
    )
