"""JAX on CPU: jit + scan/while + vmap, table environments, float32, uniform tie-breaking.

Tuned: XLA is told to compile each whole loop into one kernel, and the RNG is an inline
xoshiro128++. Pass --default-flags to leave XLA's settings alone.
"""

# ruff: noqa: E402 (XLA reads its flags when JAX is imported)
import os
import sys
import time

TUNED = "--default-flags" not in sys.argv
if TUNED:
    os.environ["XLA_FLAGS"] = (
        "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
    )
os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import jax.numpy as jnp
import numpy as np
from common import ALPHA, ALPHAS, EPISODES, EPS, NS, bench, cliff, note, report_walk, summary, windy
from jax import lax

NAME = "jax" if TUNED else "jax-default-flags"
# PICK[12 * mask + k]: the k-th (cyclically) action in a tie mask; mask 15 doubles as exploration.
PICK = jnp.array(
    [
        [a for a in range(4) if (m or 15) >> a & 1][k % bin(m or 15).count("1")]
        for m in range(16)
        for k in range(12)
    ]
)


def get(x, i):
    return lax.dynamic_index_in_dim(x, i, keepdims=False, allow_negative_indices=False)


def put(x, i, v):
    return lax.dynamic_update_index_in_dim(x, v, i, 0, allow_negative_indices=False)


def seeds(seed, *shape):
    return jnp.asarray(np.random.default_rng(seed).integers(1, 2**32, (*shape, 4), dtype=np.uint32))


def draw(g):
    a, b, c, d = g
    x = a + d
    out, t = (x << 7 | x >> 25) + a, b << 9
    c, d = c ^ a, d ^ b
    return (a ^ d, b ^ c, c ^ t, d << 11 | d >> 21), out


def row(q, s):
    vals = [get(q, 4 * s + a) for a in range(4)]
    return vals, jnp.maximum(jnp.maximum(vals[0], vals[1]), jnp.maximum(vals[2], vals[3]))


def act(q, s, u):
    vals, top = row(q, s)
    mask = sum((v == top).astype(jnp.int32) << a for a, v in enumerate(vals))
    mask = jnp.where((u & 0xFFFF) < round(EPS * 65536), 15, mask)
    return 4 * s + get(PICK, 12 * mask + ((u >> 16) * 12 >> 16).astype(jnp.int32))


def tables(world):
    nxt, rew, start, goal = world
    return jnp.array(nxt).ravel(), jnp.array(rew).ravel(), start, goal


def sarsa(key, episodes):
    nxt, _, start, goal = tables(windy())

    def step(c):
        q, i, g, done, steps = c
        g, u = draw(g)
        t = get(nxt, i)
        end = t == goal
        j = act(q, jnp.where(end, start, t), u)
        old = get(q, i)
        new = old + ALPHA * (jnp.where(end, 0.0, get(q, j)) - 1 - old)
        new, j = lax.optimization_barrier((new, j))
        return put(q, i, new), j, g, done + end, steps + 1

    q = jnp.zeros(nxt.size)
    g, u = draw(tuple(key))
    return lax.while_loop(lambda c: c[3] < episodes, step, (q, act(q, start, u), g, 0, 0))[4]


def qlearn(key):
    nxt, rew, start, goal = tables(cliff())

    def step(c):
        q, s, g, done, steps, returns = c
        g, u = draw(g)
        i = act(q, s, u)
        t, r, old = get(nxt, i), get(rew, i), get(q, i)
        q = put(q, i, old + ALPHA * (r + row(q, t)[1] - old))
        returns = put(returns, done, get(returns, done) + r)
        return q, jnp.where(t == goal, start, t), g, done + (t == goal), steps + 1, returns

    init = (jnp.zeros(nxt.size), start, tuple(key), 0, 0, jnp.zeros(EPISODES))
    return lax.while_loop(lambda c: c[3] < EPISODES, step, init)[4:]


def qlearn_batch(keys):
    """A vmapped step, until every run has 500 episodes. Steps past those are not counted."""
    nxt, rew, start, goal = tables(cliff())
    runs = len(keys)

    def step(q, s, g, done, steps, returns):
        g, u = draw(g)
        i = act(q, s, u)
        t, r, old = get(nxt, i), get(rew, i), get(q, i)
        q = q.at[i].set(old + ALPHA * (r + row(q, t)[1] - old), mode="promise_in_bounds")
        returns = returns.at[jnp.minimum(done, EPISODES)].add(r, mode="promise_in_bounds")
        return (
            q,
            jnp.where(t == goal, start, t),
            g,
            done + (t == goal),
            steps + (done < EPISODES),
            returns,
        )

    def chunk(c):
        return lax.scan(lambda c, _: (jax.vmap(step)(*c), None), c, length=64)[0]

    zero = jnp.zeros(runs, jnp.int32)
    init = (
        jnp.zeros((runs, nxt.size)),
        zero + start,
        tuple(keys.T),
        zero,
        zero,
        jnp.zeros((runs, EPISODES + 1)),
    )
    out = lax.while_loop(lambda c: c[3].min() < EPISODES, chunk, init)
    return out[4], out[5][:, :EPISODES]


def figure_7_2(keys):
    """One set of walks for all settings, as in the book; alphas are the vector axis."""
    alphas, truth, cap = jnp.array(ALPHAS), (jnp.arange(1, 20)[:, None] - 10) / 10, 2048
    v0 = jnp.zeros((21, 11)).at[0].set(-1).at[20].set(1)  # terminal rows hold the final reward

    def walk(g, _):
        def move(c):
            path, t, s, g = c
            g, u = draw(g)
            s += 2 * (u >> 31).astype(jnp.int32) - 1
            return put(path, t + 1, s), t + 1, s, g

        path, T, _, g = lax.while_loop(
            lambda c: (c[2] > 0) & (c[2] < 20) & (c[1] < cap - 1),
            move,
            (jnp.full(cap, 10), 0, 10, g),
        )
        return g, (path, T)

    def run(key):
        walks = lax.scan(walk, tuple(key), length=10)[1]

        def setting(n):
            def episode(v, w):
                path, T = w

                def update(t, v):
                    s = get(path, t)
                    x, y = get(v, s), get(v, get(path, jnp.minimum(t + n, T)))
                    return put(v, s, x + alphas * (y - x))

                v = lax.fori_loop(0, T, update, v)
                return v, jnp.sqrt(((v[1:20] - truth) ** 2).mean(0))

            return lax.scan(episode, v0, walks)[1].mean(0)

        return walks[1].sum() * 110, lax.map(setting, jnp.array(NS))

    steps, err = lax.map(run, keys)
    return steps.sum(), err.mean(0)


def compiled(fn, *args):
    t = time.process_time()
    out = jax.jit(fn).lower(*args).compile()
    note(f"compile {time.process_time() - t:.2f}s cpu")
    return out


def bench_w2(name, fn, runs):
    fn = compiled(fn, seeds(0, runs))

    def once(seed):
        steps, returns = map(np.asarray, fn(seeds(seed, runs)))
        return int(steps.sum()), returns

    returns = np.concatenate(bench(name, "W2", once))
    summary("cliff mean return, episodes 1-500", returns.mean(1).tolist())
    summary("cliff mean return, episodes 401-500", returns[:, 400:].mean(1).tolist())


if __name__ == "__main__":
    w1 = compiled(sarsa, seeds(0), 1)
    bench(NAME, "W1", lambda seed: (int(w1(seeds(seed), 500_000 if TUNED else 20_000)), None))
    summary("windy steps to 170 episodes", [int(w1(seeds(seed), 170)) for seed in range(200)])
    bench_w2(NAME + "-map", lambda keys: lax.map(qlearn, keys), 1000 if TUNED else 50)
    bench_w2(NAME + "-vmap", qlearn_batch, 256)
    w3 = compiled(figure_7_2, seeds(0, 100))

    def once(seed):
        steps, err = w3(seeds(seed, 100))
        return int(steps), err.tolist()

    report_walk(bench(NAME, "W3", once)[0])
