"""Lists of methods to test, and ways to set and compare what a simulation has learned."""

import numpy as np

import tdsim

CORRECTIONS = tdsim.METHODS["td"].words["correction"]
VARIANTS = [
    {"algo": name} | ({"correction": correction} if correction else {})
    for name, method in tdsim.METHODS.items()
    for correction in method.words.get("correction", [None])
]
VARIANTS += [{"algo": name, "traces": "dutch"} for name in ("td-lambda", "sarsa-lambda")]
VARIANTS += [{"algo": f"{name}-iteration", "order": "synchronous"} for name in ("value", "policy")]
LEARNING_VARIANTS = [each for each in VARIANTS if tdsim.METHODS[each["algo"]].task != "planning"]


def variant_id(variant: dict) -> str:
    return " ".join(map(str, variant.values()))


def busy_settings(variant: dict) -> dict:
    """Settings for `TANGLE` that use windows, ratios and cut-offs wherever the method can."""
    method = tdsim.METHODS[variant["algo"]]
    wanted = {"gamma": 0.9, "alpha": 0.2, "init": 0.5, "n": 3, "max_steps": 6, "sweeps": 3}
    if method.task == "control":
        wanted |= {"behavior": "eps:0.4", "target": "eps:0.1"}
    else:
        wanted |= {"target": "a=3,b=2,c=1"}
    if variant.get("correction") == "weighted":
        wanted["alpha"] = "1/n"
    return variant | {name: value for name, value in wanted.items() if name in method.settings}


def set_values(simulation: tdsim.Simulation, values: dict) -> None:
    """Overwrite V, given by state, or Q, given by (state, action)."""
    for entry, value in values.items():
        state, action = entry if isinstance(entry, tuple) else (entry, None)
        simulation.set_value(state, value, action)


def snapshot(simulation: tdsim.Simulation) -> dict:
    """Everything that can be seen of a simulation, with the arrays as bytes."""
    tables = simulation._runner.tables
    arrays = ("entries", "visits", "traces", "double", "improved_policy", "previous", "queue")
    present = (name for name in arrays if getattr(tables, name) is not None)
    position = ("steps", "episodes", "t", "state", "next_action")
    return {name: np.array(getattr(tables, name)).tobytes() for name in present} | {
        name: getattr(simulation, name) for name in position
    }


def transitions(steps) -> list[tuple]:
    return [(step.state, step.action, step.reward, step.next_state) for step in steps]
