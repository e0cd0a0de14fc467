"""The first wait: each figure and two short runs as whole commands, with nothing compiled."""

import importlib.util
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.engine import JAX_PEER, spread, whole_process
from tdsim.figures import FIGURES

REPEATS = 7
RUNS = "run windy --episodes 170", "run cliff --episodes 500 --runs 100"
TRIVIAL_JAX = """
import jax
def step(total, key):
    return total + jax.random.uniform(key), None
keys = jax.random.split(jax.random.key(0), 100)
jax.jit(lambda keys: jax.lax.scan(step, 0.0, keys)[0])(keys).block_until_ready()
"""


def _n_step() -> float:
    figure, seconds = FIGURES["n-step"], []
    figure.compute(compiled=True)
    for seed in range(REPEATS):
        started = time.perf_counter()
        figure.compute(seed=seed)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def _jax_n_step() -> float:
    """The peer's last notes are how long that figure took to compile and to run."""
    notes = subprocess.run(JAX_PEER, capture_output=True, text=True, check=True).stderr
    return sum(float(re.findall(rf"{what} ([\d.]+)s", notes)[-1]) for what in ("compile", "wall"))


def _trivial_jax() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", TRIVIAL_JAX], check=True, capture_output=True)
    return time.perf_counter() - started


def measure() -> Iterator[tuple[str, str]]:
    has_jax = importlib.util.find_spec("jax")
    yield "Figure n-step at full size, once compiled", f"{_n_step():.2f} s"
    if has_jax:
        ratios = spread(_n_step() / _jax_n_step() for _ in range(3))
        yield "The same, against JAX compiling and running it", ratios
    for command in (*RUNS, *(f"figure {name} --format json" for name in FIGURES)):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (whole_process(command, cores=2, cache=cache)[1].wall for _ in range(2))
        result = f"{cold:.2f} s with an empty cache, {warm:.2f} s with a full one"
        if has_jax:
            peer = _trivial_jax()
            result += f"; {cold / peer:.1f}× a trivial JAX program ({peer:.2f} s)"
        yield command.removesuffix(" --format json"), result
