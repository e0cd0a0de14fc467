"""The errors that users are meant to read, and the suggestions in them."""

import difflib
import re
from collections.abc import Callable, Iterable

LONGEST_LIST = 30  # of the names that an error offers
LONGEST_LIST_AFTER_A_HINT = 8

# What other courses and libraries call our names, in lower case and without punctuation.
OTHER_NAMES = {
    "alpha": "lr learningrate stepsize α",
    "epsilon": "eps exploration explorationrate ε",
    "gamma": "discount discountfactor discountrate γ",
    "lambda": "lam lmbda lambd tracedecay λ",
    "lam": "lambda lmbda tracedecay λ",
    "algo": "algorithm method agent learner",
    "n": "nstep nsteps",
    "init": "initial initialvalue initialq q0 v0",
    "target": "policy targetpolicy pi π",
    "behavior": "behaviorpolicy behaviourpolicy",
    "episodes": "numepisodes nepisodes",
    "runs": "numruns nruns trials repeats",
    "seed": "randomseed randomstate",
    "max-steps": "maxepisodesteps timelimit horizon",
    "planning": "planningsteps nplanning",
    "slip": "noise slippery isslippery",
    "step-reward": "livingreward stepcost",
    "heads": "ph phead pheads",
    "td": "td0 tdzero temporaldifference nsteptd",
    "mc": "montecarlo mcprediction",
    "mc-control": "montecarlocontrol",
    "q-learning": "q ql qlearn sarsamax",
    "double-q": "doubleqlearning",
    "expected-sarsa": "esarsa",
    "sarsa": "nstepsarsa",
    "q-lambda": "watkins watkinsq",
    "dyna-q-plus": "dynaq+ dyna+",
    "value-iteration": "vi",
    "policy-iteration": "pi",
    "cliff": "cliffwalking cliffwalk cliffworld",
    "windy": "windygridworld windygrid",
    "grid": "gridworld",
    "small-grid": "smallgridworld",
    "maze": "dynamaze",
    "four-by-three": "4x3 bookgrid",
    "max-bias": "maximizationbias maximisationbias",
    "gambler": "gamblersproblem",
}


class TdsimError(Exception):
    """A problem whose message says all that the user needs."""


class InputError(TdsimError, ValueError):
    """A name, setting or file is not acceptable."""


class DivergedError(TdsimError, ArithmeticError):
    """The estimates grew without bound."""


class NoExactValuesError(TdsimError):
    """The values asked for are infinite or do not exist."""


class WrongUpdate(TdsimError):
    """`monitor` has seen a wrong update. `mistake` names its likeliest cause, or is None."""

    mistake: str | None
    step: int  # from 1
    expected: float
    got: float
    save: Callable[..., None]  # save(path) writes a run that opens at that step


def quoted(value: object, limit: int = 40) -> str:
    """Users' text, short and with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


def _letters(name: str) -> str:
    """Without a prefix such as gym:, a version such as -v1, case or punctuation."""
    return re.sub(r"^\w+:|-v\d+$|[^\w+]|_", "", name[:100].lower())


def suggestions(typed: object, known: Iterable[str]) -> list[str]:
    """The known names that may have been meant. None is better than a misleading one."""
    by_letters: dict[str, list[str]] = {}
    for name in known:
        by_letters.setdefault(_letters(name), []).append(name)
    word = _letters(str(typed))
    renamed = (_letters(ours) for ours, theirs in OTHER_NAMES.items() if word in theirs.split())
    meant = [name for name in (word, *renamed) if name and name in by_letters]
    if word and not meant:
        meant = difflib.get_close_matches(word, by_letters, n=1, cutoff=0.66)
    if not meant and len(word) >= 3:
        meant = sorted((name for name in by_letters if word in name), key=len)
    return by_letters[meant[0]][:2] if meant else []


def did_you_mean(typed: object, known: Iterable[str]) -> str:
    """A question to put after a sentence, or nothing."""
    meant = suggestions(typed, known)
    return f" Did you mean {' or '.join(map(repr, meant))}?" if meant else ""


def unknown(
    kind: str, name: object, known: Iterable[str], *, unlisted: Iterable[str] = ()
) -> InputError:
    """`unlisted` names may be suggested, but are left out of the list to choose from."""
    known = list(known)
    hint = did_you_mean(name, [*known, *unlisted])
    longest = LONGEST_LIST_AFTER_A_HINT if hint else LONGEST_LIST
    choices = f" Choose from: {', '.join(known)}." if 0 < len(known) <= longest else ""
    return InputError(f"Unknown {kind} {quoted(name)}.{hint}{choices}")
