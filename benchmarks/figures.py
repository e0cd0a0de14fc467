"""How long figures take: `n-step` once compiled, and each figure's first curve."""

import importlib.util
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from benchmarks.engine import JAX_PEER, spread
from tdsim.figures import FIGURES

REPEATS = 7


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


def _print_time_to_first_curve(name: str) -> None:
    started = time.perf_counter()
    with closing(FIGURES[name].stream()) as results:
        for result in results:
            lines = (line for panel in result.panels for line in panel.lines)
            if result.tables or any(
                len(line.x) > 2 and line.style != "reference" for line in lines
            ):
                break
        print(time.perf_counter() - started)
        for _ in results:  # so that its compilers do not slow the next measurement
            pass


def _first_curve(name: str, cache: str) -> float:
    """In a new process, not counting the import of tdsim."""
    environment = os.environ | {"TDSIM_CACHE": cache}
    return float(subprocess.check_output([sys.executable, "-m", __name__, name], env=environment))


def measure() -> list[tuple[str, str]]:
    rows = [("Figure n-step at full size, once compiled", f"{_n_step():.2f} s")]
    if importlib.util.find_spec("jax"):
        ratios = spread(_n_step() / _jax_n_step() for _ in range(3))
        rows.append(("The same, against JAX compiling and running it", ratios))
    for name in FIGURES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            cold, warm = _first_curve(name, cache), _first_curve(name, cache)
        rows.append((f"First curve of {name}", f"{cold:.2f} s cold, {warm:.2f} s compiled"))
    return rows


if __name__ == "__main__":
    _print_time_to_first_curve(sys.argv[1])
