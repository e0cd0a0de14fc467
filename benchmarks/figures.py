"""How long figures take: `n-step` once compiled, and each figure's first curve."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from tdsim.figures import FIGURES

REPEATS = 7


def _n_step(jobs: int | None) -> str:
    figure, seconds = FIGURES["n-step"], []
    figure.compute(compiled=True)
    for seed in range(REPEATS):
        started = time.perf_counter()
        figure.compute(seed=seed, jobs=jobs)
        seconds.append(time.perf_counter() - started)
    return f"{statistics.median(seconds):.3f} s"


def _print_time_to_first_curve(name: str) -> None:
    started = time.perf_counter()
    with closing(FIGURES[name].stream()) as results:
        for result in results:
            lines = (line for panel in result.panels for line in panel.lines)
            if any(len(line.x) > 2 and line.style != "reference" for line in lines):
                break
        print(time.perf_counter() - started)
        for _ in results:  # so that its compilers do not slow the next measurement
            pass


def _first_curve(name: str, cache: str) -> float:
    """In a new process, not counting the import of tdsim."""
    environment = os.environ | {"TDSIM_CACHE": cache}
    return float(subprocess.check_output([sys.executable, __file__, name], env=environment))


def measure() -> list[tuple[str, str]]:
    rows = [
        ("Figure n-step at full size, compiled, all cores", _n_step(None)),
        ("Figure n-step at full size, compiled, one core", _n_step(1)),
    ]
    for name in FIGURES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            cold, warm = _first_curve(name, cache), _first_curve(name, cache)
        rows.append((f"First curve of {name}", f"{cold:.2f} s cold, {warm:.2f} s compiled"))
    return rows


if __name__ == "__main__":
    if sys.argv[1:]:
        _print_time_to_first_curve(sys.argv[1])
    else:
        for label, text in measure():
            print(f"{label}: {text}")
