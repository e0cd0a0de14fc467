"""Reading given steps and learning from them: the whole `tdtui learn`, in a process of its own."""

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.engine import TDTUI, time_and_memory

STEPS = 1_000_000


def _learn(*words: object) -> str:
    seconds, megabytes = time_and_memory("learn", *words)
    return f"{seconds:.2g} s, {megabytes:.0f} MB"


def _trace(path: Path) -> Path:
    with path.open("wb") as file:
        words = ["trace", "cliff", "--steps", str(STEPS), "--format", path.suffix[1:]]
        subprocess.run([*TDTUI, *words], stdout=file, check=True)
    return path


def _write_noise(path: Path) -> None:
    """5,000 states, in which hardly any transition or reward comes twice."""
    dice = np.random.default_rng(0)
    states, actions = dice.integers(5000, size=STEPS + 1), dice.integers(4, size=STEPS)
    rows = zip(states, actions, dice.normal(size=STEPS), states[1:], strict=False)
    with path.open("w") as file:
        file.write("episode,state,action,reward,next_state,done\n")
        for step, (state, action, reward, there) in enumerate(rows):
            file.write(f"{step // 4},s{state},a{action},{reward},s{there},{step % 4 == 3}\n")


def measure() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trace, part = _trace(folder / "trace.csv"), folder / "part.csv"
        for steps in (STEPS // 4, STEPS // 2, STEPS):
            with trace.open() as whole, part.open("w") as first:
                first.writelines(islice(whole, steps + 1))
            yield f"{steps:,} steps of a CSV trace of cliff", _learn("cliff", "--experience", part)
        yield "the same with no world", _learn("--experience", trace, "--algo", "q-learning")
        yield "the same with --batch", _learn("cliff", "--experience", trace, "--batch")
        yield "the same as JSON Lines", _learn("cliff", "--experience", _trace(folder / "t.jsonl"))
        part.write_text("A, 0, B, 1\nA, 1, B, 0\n" * (STEPS // 4))
        yield f"{STEPS:,} steps as text", _learn("--experience", part)
        _write_noise(part)
        yield f"{STEPS:,} different steps, with no world", _learn("--experience", part)
