"""Schedules and policies, from the text that names them."""

import math


def rate(text: str | float, n: int) -> float:
    if text == "exp(-n)":
        return math.exp(-n)
    if text == "1/log(n)":
        return 1 / math.log(n - 1 + math.e)
    if str(text).startswith("1/n"):
        return 1 / n ** float(str(text).partition("^")[2] or 1)
    if str(text).endswith("^n"):
        return float(text[:-2]) ** n
    if ":" in str(text):
        kind, start, end, pace = (
            part if part.isalpha() else float(part) for part in text.split(":")
        )
        k = n - 1
        if kind == "linear":
            return end + (start - end) * max(0, 1 - k / pace)
        return (
            end + (start - end) / math.exp(pace * k) if kind == "exp" else max(end, start * pace**k)
        )
    return float(text)


def epsilon_greedy(q: dict[str, float], epsilon: float, tolerance: float = 0) -> dict[str, float]:
    best = [action for action in q if q[action] >= max(q.values()) - tolerance]
    return {a: epsilon / len(q) + (1 - epsilon) * (a in best) / len(best) for a in q}


def probabilities(policy: str, q: dict[str, float], episode: int = 1) -> dict[str, float]:
    """Of each action in one state, given its action values."""
    kind, _, parameter = policy.partition(":")
    if kind in ("greedy", "eps"):
        return epsilon_greedy(q, rate(parameter or 0, episode))
    if kind == "softmax":
        odds = {a: math.exp((q[a] - max(q.values())) / float(parameter)) for a in q}
    elif kind == "random":
        odds = dict.fromkeys(q, 1.0)
    else:
        weights = dict(item.split("=") for item in policy.split(","))
        odds = {action: float(weights.get(action, 0)) for action in q}
    return {action: odds[action] / sum(odds.values()) for action in q}
