"""`tdtui run` as a whole process, beside the peers."""

import importlib.util
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tdsim

PEERS = Path(__file__).parent / "peers"
TDTUI = [sys.executable, "-m", "tdtui"]
JAX_PEER = [sys.executable, "-B", str(PEERS / "peer_jax.py")]
ROUNDS = 5
LONGEST_RUN, TRACED = "windy --episodes 10000000", 1_000_000
# A small process in between, since a child's peak memory starts from its parent's.
MEASURED = """
import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status != 0)
"""
WORKLOADS = {
    "W1": ("Windy Sarsa", "windy --algo sarsa --episodes 500000 --runs 120"),
    "W2": ("Cliff Q-learning", "cliff --algo q-learning --episodes 500 --runs 100000"),
}


class Cost(NamedTuple):
    steps: int
    cpu: float
    wall: float


def whole_process(arguments: str, *, cores: int = 1, cache: str | None = None) -> tuple[str, Cost]:
    """The first line of output, and the cost with start-up. Pinning to cores needs Linux."""
    environment = os.environ | ({"TDSIM_CACHE": cache} if cache else {})
    command, started = [*TDTUI, *arguments.split()], time.perf_counter()
    pin = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        with subprocess.Popen(command, stdout=output, env=environment, preexec_fn=pin) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
        output.seek(0)
        return output.readline(), Cost(0, cpu, wall)


def run(arguments: str, *, cores: int = 1) -> Cost:
    heading, cost = whole_process(f"run {arguments}", cores=cores)
    return cost._replace(steps=int(re.findall(r"([\d,]+) steps", heading)[0].replace(",", "")))


def time_and_memory(*words: object) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one command."""
    command = [sys.executable, "-c", MEASURED, *TDTUI, *map(str, words)]
    seconds, peak = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return float(seconds), int(peak) / 1e6


def _megabytes(arguments: str) -> float:
    return time_and_memory("run", *arguments.split())[1]


def _simulation_share() -> float:
    cost = run(WORKLOADS["W1"][1])
    simulation, started = tdsim.Simulation("windy", algo="sarsa"), time.process_time()
    for _ in range(40):
        simulation.run(episodes=500_000)
    return simulation.steps / (time.process_time() - started) / (cost.steps / cost.cpu)


def _fastest(output: str) -> dict[str, float]:
    """Peers print `name workload rate`."""
    rows = [line.split() for line in output.splitlines() if "avx" not in line]
    return {key: max(float(rate) for _, w, rate in rows if w == key) for key in WORKLOADS}


def _peer_commands(folder: Path) -> dict[str, list[str]]:
    commands = {"JAX": JAX_PEER} if importlib.util.find_spec("jax") else {}
    if compiler := shutil.which("cc"):
        program = str(folder / "limit")
        flags = ["-O3", "-march=native", "-o", program, "-lm"]
        subprocess.run([compiler, str(PEERS / "limit.c"), *flags], check=True)
        commands["scalar C"] = [program]
    return commands


def spread(ratios: Iterable[float]) -> str:
    low, *_, high = ordered = sorted(ratios)
    return f"{statistics.median(ordered):.2f}× ({low:.2f}–{high:.2f})"


def measure() -> Iterator[tuple[str, str]]:
    """Ours and the peers take turns, and each ratio is within one round."""
    for world in ("windy", "cliff"):
        tdsim.experiment(world, episodes=1, compiled=True)
    costs: dict[str, list[Cost]] = {key: [] for key in WORKLOADS}
    peers: dict[str, list[dict[str, float]]] = defaultdict(list)
    speed_ups = []
    with tempfile.TemporaryDirectory() as folder:
        commands = _peer_commands(Path(folder))
        for _ in range(ROUNDS):
            for peer, command in commands.items():
                output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
                peers[peer].append(_fastest(output))
            for key, (_, arguments) in WORKLOADS.items():
                costs[key].append(run(arguments))
            speed_ups.append(costs[key][-1].wall / run(arguments, cores=2).wall)
    for missing in {"JAX", "scalar C"} - peers.keys():
        yield missing, "not measured: it needs jax, or a C compiler"
    for key, (name, _) in WORKLOADS.items():
        ours = [cost.steps / cost.cpu for cost in costs[key]]
        yield name, f"{statistics.median(ours) / 1e6:.0f}M steps per CPU second"
        for peer, rounds in peers.items():
            theirs = [rates[key] for rates in rounds]
            ratios = spread(a / b for a, b in zip(ours, theirs, strict=True))
            yield f"{name} against {peer} at {statistics.median(theirs) / 1e6:.0f}M", ratios
    yield "Two cores against one", spread(speed_ups)
    few, many = (_megabytes(f"cliff --episodes 500 --runs {n}") for n in (10_000, 200_000))
    yield "Memory, 10,000 and 200,000 runs", f"{few:.0f} MB, {many:.0f} MB"
    yield "Memory, one run of 10,000,000 episodes", f"{_megabytes(LONGEST_RUN):.0f} MB"
    yield "Simulation.run against tdtui run", spread(_simulation_share() for _ in range(3))
    for form in ("jsonl", "csv"):
        cost = whole_process(f"trace windy --algo sarsa --steps {TRACED} --format {form}")[1]
        yield f"trace --format {form}", f"{TRACED / cost.cpu:,.0f} steps per CPU second"
