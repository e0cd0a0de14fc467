"""Programs as students write them. They use nothing of the engine.

Each takes an environment, a table, `log` to call with each row, and perhaps a `bug` to plant.
"""

import gymnasium
import numpy as np


class Maze(gymnasium.Env):
    """Six rooms with no transition table. Rewards differ, so that mistakes show."""

    observation_space = gymnasium.spaces.Discrete(6)
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.room = int(self.np_random.integers(2))
        return self.room, {}

    def step(self, action):
        here = self.room
        self.room = int(np.clip(here + action - 1 + (self.np_random.random() < 0.3), 0, 5))
        return self.room, (3 * here + 2 * action) % 7 - 3.5, self.room == 5, False, {}


def maze(limit=None):
    return gymnasium.wrappers.TimeLimit(Maze(), limit) if limit else Maze()


def no_log(**row):
    pass


def choose(rng, row, epsilon=0.3, first=False):
    if rng.random() < epsilon:
        return int(rng.integers(len(row)))
    return int(np.argmax(row) if first else rng.choice(np.flatnonzero(row == row.max())))


def chances(row, epsilon, first=False):
    best = np.arange(len(row)) == np.argmax(row) if first else row == row.max()
    return epsilon / len(row) + (1 - epsilon) * best / best.sum()


def one_step(env, Q, algo, log=no_log, bug=None, episodes=25, seed=0, first=False, gamma=0.9):
    """The book's box for Sarsa, Q-learning and Expected Sarsa."""
    rng = np.random.default_rng(seed)
    for episode in range(episodes):
        s, _ = env.reset(seed=seed + episode)
        a, done = choose(rng, Q[s], first=first), False
        while not done:
            s2, r, terminated, truncated, _ = env.step(a)
            done, a2 = terminated or truncated, choose(rng, Q[s2], first=first)
            if done and bug == "missing-last-updates":
                log(episode=episode, state=s, action=a, reward=r, next_state=s2,
                    terminated=terminated, truncated=truncated, new=Q[s][a])  # fmt: skip
                break
            ahead = {
                "sarsa": Q[s2][a2],
                "q-learning": Q[s2].max(),
                "expected-sarsa": chances(Q[s2], 0.3) @ Q[s2],
            }[{"max-target": "q-learning", "sampled-target": "sarsa"}.get(bug, algo)]
            stops = {"terminal-bootstrap": False, "cutoff-as-ending": done}.get(bug, terminated)
            target = r + (1 if bug == "no-discount" else gamma) * ahead * (not stops)
            where = s2 if bug == "wrong-entry" else s
            Q[where][a] = (1 - 0.5) * Q[where][a] + 0.5 * target
            named = {"update_state": where, "update_action": a} if bug == "wrong-entry" else {}
            log(episode=episode, state=s, action=a, reward=r, next_state=s2,
                terminated=terminated, truncated=truncated, new=Q[where][a], **named)  # fmt: skip
            if (algo != "sarsa" and bug != "sampled-target") or bug == "redrawn-action":
                a2 = choose(rng, Q[s2], first=first)
            s, a = s2, a2


def sarsa_a_step_late(env, Q, episodes=25, bug=None):
    """It updates the last pair only after it has stepped with the next one."""
    rng = np.random.default_rng(1)
    for episode in range(episodes):
        s, previous, done = env.reset(seed=episode)[0], None, False
        while not done:
            a = choose(rng, Q[s])
            s2, r, terminated, truncated, _ = env.step(a)
            if previous:
                ps, pa, pr = previous
                Q[ps][pa] += 0.5 * (pr + (1 if bug else 0.9) * Q[s][a] - Q[ps][pa])
            if terminated:
                Q[s][a] += 0.5 * (r - Q[s][a])
            previous, s, done = (s, a, r), s2, terminated or truncated


def q_learning_in_one_loop(env, Q, steps=300):
    """It resets before it updates, as with a vector environment, and stops mid-episode."""
    rng = np.random.default_rng(2)
    s, _ = env.reset(seed=0)
    for _ in range(steps):
        a = choose(rng, np.array(Q[s]))
        s2, r, terminated, truncated, _ = env.step(a)
        start = env.reset()[0] if terminated or truncated else s2
        Q[s][a] += 0.5 * (r + 0.9 * (1 - terminated) * max(Q[s2]) - Q[s][a])
        s = start


def n_step_sarsa(env, Q, n, log=no_log, bug=None, off_policy=False, episodes=25, seed=0):
    """The book's box with τ. Off-policy, b is uniform and π is ε-greedy."""
    rng, gamma = np.random.default_rng(seed), 0.9
    n += bug == "window-length +"
    for episode in range(episodes):
        S = [env.reset(seed=seed + episode)[0]]
        A, R, T, t = [choose(rng, Q[S[0]], 1 if off_policy else 0.3)], [0.0], np.inf, 0
        while True:
            row = {}
            if t < T:
                s2, r, terminated, truncated, _ = env.step(A[t])
                S.append(s2), R.append(r)
                A.append(choose(rng, Q[s2], 1 if off_policy else 0.3))
                T = t + 1 if terminated or truncated else T
                row = {"episode": episode, "state": S[t], "action": A[t], "reward": r,
                       "next_state": s2}  # fmt: skip
                row |= {"terminated": terminated, "truncated": truncated}
                row |= {"b": 1 / 3} if off_policy else {}
            tau = t - n + 1
            if tau >= 0:
                h = int(min(tau + n, T))
                G = sum(
                    (1 if bug == "no-discount in the sum" else gamma ** (i - tau - 1)) * R[i]
                    for i in range(tau + 1, h + (bug != "window-length"))
                )
                ends = h == T and terminated
                if not ends:
                    G += gamma ** (1 if bug == "no-discount" else h - tau) * Q[S[h], A[h]]
                rho = 1.0
                times = range(tau, h) if bug == "ratio-range" else range(tau + 1, h + (not ends))
                for i in times if off_policy else ():
                    rho *= chances(Q[S[i]], 0.6)[A[i]] * 3
                Q[S[tau], A[tau]] += 0.25 * rho * (G - Q[S[tau], A[tau]])
                row |= {"update_state": S[tau], "update_action": A[tau], "new": Q[S[tau], A[tau]]}
            if row:
                log(**row)
            if tau == T - 1 or (bug == "missing-last-updates" and t + 1 >= T):
                break
            t += 1


def play(env, rng, seed):
    (s, _), steps, done = env.reset(seed=seed), [], False
    while not done:
        a = int(rng.integers(env.action_space.n))
        s2, r, terminated, truncated, _ = env.step(a)
        steps.append({"episode": seed, "state": s, "action": a, "reward": r, "next_state": s2,
                      "terminated": terminated, "truncated": truncated})  # fmt: skip
        s, done = s2, terminated or truncated
    return steps


def monte_carlo(env, V, log=no_log, every=False, backwards=True, bug=None, episodes=15):
    """Each new value is logged in the row of the step that it is for."""
    rng = np.random.default_rng(3)
    for episode in range(episodes):
        steps = play(env, rng, episode)
        states, gamma = [step["state"] for step in steps], 1 if bug else 0.9
        for t in range(len(steps))[:: -1 if backwards else 1]:
            if every or states[t] not in states[:t]:
                G = sum(gamma**k * step["reward"] for k, step in enumerate(steps[t:]))
                V[states[t]] += 0.25 * (G - V[states[t]])
                steps[t]["new"] = V[states[t]]
        for step in steps:
            log(**{"new": None} | step)


def n_step_td_afterwards(env, V, n, log=no_log, extra=0, episodes=15):
    """It plays a whole episode, and then goes through it."""
    rng = np.random.default_rng(4)
    for episode in range(episodes):
        steps = play(env, rng, episode)
        for t, step in enumerate(steps):
            G = sum(0.9**k * each["reward"] for k, each in enumerate(steps[t : t + n + extra]))
            last = steps[t : t + n][-1]
            if not last["terminated"]:
                G += 0.9 ** len(steps[t : t + n]) * V[last["next_state"]]
            V[step["state"]] += 0.25 * (G - V[step["state"]])
            log(**step, new=V[step["state"]])


def with_traces(env, Q, algo, log=no_log, draws="before", first=False, bug=None, episodes=25):
    """Sarsa(λ), or Watkins's Q(λ) with A′ drawn before or after the update."""
    rng = np.random.default_rng(5)

    def pick(state):
        action = choose(rng, Q[state], first=first)
        return action, action == Q[state].argmax() if first else Q[state, action] == Q[state].max()

    for episode in range(episodes):
        s, z, done = env.reset(seed=episode)[0], np.zeros_like(Q), False
        a, _ = pick(s)
        while not done:
            s2, r, terminated, truncated, _ = env.step(a)
            a2, greedy = pick(s2)
            ahead = Q[s2, a2] if algo == "sarsa-lambda" else Q[s2].max()
            delta = r + 0.9 * ahead * (not terminated) - Q[s, a]
            z[s, a] += 1
            Q += 0.1 * delta * z
            log(episode=episode, state=s, action=a, reward=r, next_state=s2,
                terminated=terminated, truncated=truncated, new=Q[s, a])  # fmt: skip
            if draws == "after":
                a2, greedy = pick(s2)
            z *= (1 if bug else 0.9) * 0.8 * (greedy or algo == "sarsa-lambda")
            s, a, done = s2, a2, terminated or truncated


def double_q(env, Q1, Q2, log=no_log, bug=None, episodes=12):
    rng = np.random.default_rng(6)
    for episode in range(episodes):
        (s, _), done = env.reset(seed=episode), False
        while not done:
            a = choose(rng, Q1[s] + Q2[s])
            s2, r, terminated, truncated, _ = env.step(a)
            table = 1 + (rng.random() < 0.5)
            one, two = (Q1, Q2) if table == 1 else (Q2, Q1)
            ahead = two[s2, choose(rng, one[s2], 0)] * (not terminated)
            one[s, a] += 0.5 * (r + (1 if bug else 0.9) * ahead - one[s, a])
            log(episode=episode, state=s, action=a, reward=r, next_state=s2, table=table,
                terminated=terminated, truncated=truncated, new=one[s, a])  # fmt: skip
            s, done = s2, terminated or truncated


def off_policy_monte_carlo(env, Q, log=no_log, episodes=25):
    """The book's box in section 5.7, with π = argmax and uniform b."""
    rng, C = np.random.default_rng(7), np.zeros_like(Q)
    for episode in range(episodes):
        steps, G, W = play(env, rng, episode), 0.0, 1.0
        for step in reversed(steps):
            s, a, G = step["state"], step["action"], 0.9 * G + step["reward"]
            C[s, a] += W
            Q[s, a] += W / C[s, a] * (G - Q[s, a])
            step["new"] = Q[s, a]
            if a != Q[s].argmax():
                break
            W *= 3
        for step in steps:
            log(**{"new": None} | step)


def tree_backup(env, Q, n, log=no_log, episodes=15):
    """(7.16) as a recursion, with π = argmax."""
    rng = np.random.default_rng(8)

    def tree(steps):
        step, row = steps[0], Q[steps[0]["next_state"]]
        if step["terminated"]:
            return step["reward"]
        follows = steps[1:] and steps[1]["action"] == row.argmax()
        return step["reward"] + 0.9 * (tree(steps[1:]) if follows else row.max())

    for episode in range(episodes):
        steps = play(env, rng, episode)
        for t, step in enumerate(steps):
            s, a = step["state"], step["action"]
            Q[s, a] += 0.5 * (tree(steps[t : t + n]) - Q[s, a])
            log(**step, new=Q[s, a])
