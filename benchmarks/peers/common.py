"""The peers' tables and timing. Results go to stdout as `name workload steps_per_second`.

W1  SARSA, windy gridworld, one long run      W2  Q-learning, cliff, runs x 500 episodes
W3  Figure 7.2 (a step = one update for one (n, alpha) setting)
Rates are steps per CPU second (all threads), median of REPS repeats.
"""

import statistics
import sys
import time

ALPHA, EPS, EPISODES, REPS = 0.5, 0.1, 500, 5
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
NS = [2**k for k in range(10)]
ALPHAS = [k / 10 for k in range(11)]


def _clip(x, size):
    return min(max(x, 0), size - 1)


def windy():
    """(next_state[s][a], reward[s][a], start, goal)"""
    wind = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)
    nxt = [
        [_clip(r + dr - wind[c], 7) * 10 + _clip(c + dc, 10) for dr, dc in MOVES]
        for r in range(7)
        for c in range(10)
    ]
    return nxt, [[-1.0] * 4 for _ in nxt], 30, 37


def cliff():
    raw = [
        [_clip(r + dr, 4) * 12 + _clip(c + dc, 12) for dr, dc in MOVES]
        for r in range(4)
        for c in range(12)
    ]
    nxt = [[36 if 36 < t < 47 else t for t in row] for row in raw]
    rew = [[-100.0 if 36 < t < 47 else -1.0 for t in row] for row in raw]
    return nxt, rew, 36, 47


def note(*args):
    print("#", *args, file=sys.stderr, flush=True)


def bench(name, workload, fn, reps=REPS):
    """fn(seed) -> (steps, result). Prints the median rate and returns the results."""
    rates, cpus, walls, results = [], [], [], []
    for seed in range(reps):
        w, c = time.perf_counter(), time.process_time()
        steps, result = fn(seed)
        cpus.append(time.process_time() - c)
        walls.append(time.perf_counter() - w)
        rates.append(steps / cpus[-1])
        results.append(result)
    print(name, workload, round(statistics.median(rates)), flush=True)
    note(
        f"range {min(rates):.3g}-{max(rates):.3g}; median cpu {statistics.median(cpus):.4g}s"
        f" wall {statistics.median(walls):.4g}s; {steps} steps"
    )
    return results


def summary(label, xs):
    error = statistics.stdev(xs) / len(xs) ** 0.5
    note(f"{label}: {statistics.fmean(xs):.5g} +- {error:.2g} (s.e., n={len(xs)})")


def report_walk(err):
    """err[n_index][alpha_index]: mean RMS error."""
    rows = zip(NS, err, strict=True)
    best = [(n, ALPHAS[row.index(min(row))], round(min(row), 3)) for n, row in rows]
    note("best (n, alpha, rms):", best[:5])
