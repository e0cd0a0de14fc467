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
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tdsim

PEERS = Path(__file__).parent / "peers"
TDTUI = [sys.executable, "-m", "tdtui"]
REPEATS = 3
WORKLOADS = {
    "W1": ("Windy Sarsa", "windy --algo sarsa --episodes 500000 --runs 60"),
    "W2": ("Cliff Q-learning", "cliff --algo q-learning --episodes 500 --runs 50000"),
}


class Cost(NamedTuple):
    steps: int
    cpu: float
    wall: float
    megabytes: float


def run(arguments: str, cache: str | None = None) -> Cost:
    """Start-up and output are included."""
    started, environment = (
        time.perf_counter(),
        os.environ | ({"TDSIM_CACHE": cache} if cache else {}),
    )
    command = [*TDTUI, "run", *arguments.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stdout
        steps = re.findall(r"([\d,]+) steps", process.stdout.read())[0]
        usage = os.wait4(process.pid, 0)[2]
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    return Cost(int(steps.replace(",", "")), cpu, wall, usage.ru_maxrss / 1024)


def _fastest(output: str) -> dict[str, float]:
    """Peers print `name workload rate`."""
    rows = [line.split() for line in output.splitlines() if "avx" not in line]
    return {key: max(float(rate) for _, w, rate in rows if w == key) for key in WORKLOADS}


def peer_rates() -> dict[str, dict[str, float]]:
    rates = {}
    if importlib.util.find_spec("jax"):
        command = [sys.executable, "-B", str(PEERS / "peer_jax.py")]
        rates["JAX"] = _fastest(
            subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
        )
    if compiler := shutil.which("cc"):
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "limit"
            flags = ["-O3", "-march=native", "-o", str(program), "-lm"]
            subprocess.run([compiler, str(PEERS / "limit.c"), *flags], check=True)
            output = subprocess.check_output(program, text=True, stderr=subprocess.DEVNULL)
            rates["scalar C"] = _fastest(output)
    return rates


def measure() -> Iterator[tuple[str, str]]:
    for world in ("windy", "cliff"):
        tdsim.experiment(world, episodes=1, compiled=True)
    peers = peer_rates()
    for missing in {"JAX", "scalar C"} - peers.keys():
        yield missing, "not measured: it needs jax, or a C compiler"
    for key, (name, arguments) in WORKLOADS.items():
        costs = [run(f"{arguments} --jobs 1") for _ in range(REPEATS)]
        rate = statistics.median(cost.steps / cost.cpu for cost in costs)
        against = (
            f"{rate / of[key]:.2f}× {peer} ({of[key] / 1e6:.0f}M)" for peer, of in peers.items()
        )
        yield name, ", ".join([f"{rate / 1e6:.0f}M steps per CPU second", *against])
    both = statistics.median(run(f"{arguments} --jobs 2").wall for _ in range(REPEATS))
    yield "Two cores against one", f"{statistics.median(c.wall for c in costs) / both:.2f}×"
    few = run("cliff --episodes 500 --runs 2000 --jobs 1")
    yield "Memory, 2,000 and 50,000 runs", f"{few.megabytes:.0f} MB, {costs[0].megabytes:.0f} MB"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        yield (
            "A short run with nothing compiled",
            f"{run('windy --episodes 170', cache).wall:.2f} s",
        )
        started = time.perf_counter()
        code = "import tdsim; tdsim.experiment('cliff', episodes=1, compiled=True)"
        subprocess.run(
            [sys.executable, "-c", code], env=os.environ | {"TDSIM_CACHE": cache}, check=True
        )
        yield "A first compile", f"{time.perf_counter() - started:.1f} s"
