"""The settings as keyword arguments, spelled out so that editors and notebooks can offer them."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, get_args

from tdsim.worlds.options import WorldOptions

Function = TypeVar("Function", bound=Callable[..., Any])
Rate = float | str | None  # a number, or a schedule such as "1/n"


class Keywords(WorldOptions, total=False):
    """None is the same as leaving one out."""

    algo: str | None
    n: int | None
    alpha: Rate
    epsilon: Rate
    gamma: float | None
    lam: float | None
    visits: str | None
    sigma: float | None
    kappa: float | None
    planning: int | None
    theta: float | None
    traces: str | None
    sweeps: int | None
    order: str | None
    init: Any
    behavior: Any
    target: Any
    correction: str | None
    actions: str | Sequence[str | int] | None
    experience: Any
    batch: bool | None
    max_steps: int | None
    seed: int | None


def showing_keywords(function: Function) -> Function:
    """Editors read `**settings: Unpack[…]` by themselves. `help` and Jupyter need a signature."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    keywords = get_args(rest.annotation)[0].__annotations__
    named += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in keywords
    ]
    plain = [each.replace(annotation=each.empty) for each in named]
    function.__signature__ = signature.replace(parameters=plain)  # type: ignore[attr-defined]
    return function
