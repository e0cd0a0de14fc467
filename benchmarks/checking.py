"""The monitor's cost in a student's loop, checking a log, and making homework sheets."""

import contextlib
import csv
import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import tdsim
from benchmarks.worlds import timed
from tdsim.checking.check import check_log
from tdtui.cli import run_command

EPISODES, ROUNDS = 300, 5
COLUMNS = ("state", "action", "reward", "next_state", "terminated", "new")
SHEETS = (
    "windy --gamma 0.5",
    "cliff --algo sarsa --n 3 --gamma 0.5 --behavior random --target eps:0.4 --format latex",
    "gym:Taxi --algo q-learning --gamma 0.5 --format gift",
)


def _loop(algo: str, watched: bool, log: Callable[[Any], object] | None = None) -> int:
    """As a student would write it, with nothing to spare. It gives the number of steps."""
    env, Q, rng = gymnasium.make("CliffWalking-v1"), np.zeros((48, 4)), np.random.default_rng(0)
    if watched:
        env = tdsim.monitor(env, Q, algo=algo, alpha=0.5, gamma=1)
    steps = 0

    def choose(state: int) -> int:
        return int(rng.integers(4) if rng.random() < 0.1 else np.argmax(Q[state]))

    for _ in range(EPISODES):
        s, done = env.reset()[0], False
        a = choose(s)
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = choose(s2)
            ahead = Q[s2, a2] if algo == "sarsa" else np.max(Q[s2])
            Q[s, a] += 0.5 * (r + ahead * (not done) - Q[s, a])
            if log:
                log((s, a, r, s2, done, Q[s, a]))
            s, a, steps = s2, a2, steps + 1
    return steps


def measure() -> Iterator[tuple[str, str]]:
    for algo in ("sarsa", "q-learning"):
        rounds = [[timed(partial(_loop, algo, w)) for w in (False, True)] for _ in range(ROUNDS)]
        steps = rounds[0][0][0]
        plain, watched = (min(each[k][1] for each in rounds) / steps * 1e6 for k in (0, 1))
        result = f"{plain:.1f} µs a step, {watched:.1f} watched: {watched / plain:.2f} times"
        yield f"monitor, {algo} on CliffWalking, {steps:,} steps", result
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "log.csv")).open("w", newline="") as file:
            (writer := csv.writer(file)).writerow(COLUMNS)
            steps = _loop("sarsa", False, writer.writerow)
        for what, gamma in (("right", 1), ("wrong", 0.9)):
            _, seconds = timed(partial(check_log, path, None, {"algo": "sarsa", "gamma": gamma}))
            yield f"check, a {what} log of {steps:,} rows", f"{seconds:.2f} s"
        for number, words in enumerate(SHEETS):
            command = ["exercise", *words.split(), "--count", "300", "--out", f"{folder}/{number}"]
            with contextlib.redirect_stdout(io.StringIO()):
                _, seconds = timed(partial(run_command, command))
            yield f"300 sheets, {words}", f"{seconds:.1f} s"
