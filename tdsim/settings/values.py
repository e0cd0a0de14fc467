"""The complete, checked settings of one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tdsim import parsing
from tdsim.kernel.schedules import Constant, Schedule
from tdsim.settings.common import SETTINGS
from tdsim.settings.data import Data
from tdsim.settings.policies import PolicyKind, PolicySpec
from tdsim.settings.setting import Setting

if TYPE_CHECKING:
    from tdsim.methods.explanation import Explanation
    from tdsim.methods.method import Method


@dataclass(frozen=True)
class Settings:
    """Every setting is an attribute. One that the method does not use has its usual default."""

    method: type["Method"]
    n: int
    alpha: Schedule
    gamma: float
    init: float | Data
    behavior: PolicySpec
    target: PolicySpec
    actions: tuple[str, ...]
    max_steps: int
    seed: int
    others: tuple[tuple[str, Any], ...]  # the rest of those that the method uses
    given: Mapping[str, str] = field(compare=False, repr=False)  # what the user chose, as text

    def __getattr__(self, name: str) -> Any:
        if name not in SETTINGS:
            raise AttributeError(name)
        return dict(self.others).get(name, SETTINGS[name].default)

    @property
    def algo(self) -> str:
        return self.method.name

    @cached_property
    def on_policy(self) -> bool:
        return self.behavior == self.target

    @cached_property
    def explanation(self) -> "Explanation":
        own, title = self.method.variant(self).explain(self), self.method.title
        title = "batch " * self.batch + (own.title or f"{self.n}-step " * (self.n > 1) + title)
        title = title[0].upper() + title[1:]
        own = own.in_batches() if self.batch else own
        return own._replace(title=title, idea=own.idea or self.method.summary)

    @property
    def title(self) -> str:
        """The method as a lecturer would name it: 3-step Sarsa."""
        return self.explanation.title

    def needs_restart_after(self, earlier: "Settings") -> list[Setting]:
        """The settings that differ from these earlier ones, and cannot change during a run."""
        shared = self.method.settings & earlier.method.settings
        fixed = (s for name, s in SETTINGS.items() if s.fixed_for_a_run and name in shared)
        changed = [s for s in fixed if getattr(self, s.name) != getattr(earlier, s.name)]
        if self.batch and earlier.batch and self._kept_form != earlier._kept_form:
            causes = (n for n in ("algo", "n") if getattr(self, n) != getattr(earlier, n))
            changed.append(SETTINGS[next(causes, "target")])
        sources = ("experience", "batch")  # also where only one of the two methods has them
        return changed + [SETTINGS[n] for n in sources if getattr(self, n) != getattr(earlier, n)]

    @property
    def _kept_form(self) -> tuple[bool, ...]:
        """What batch updating must keep of each step."""
        method = self.method.variant(self)
        return self.is_one_step, method.draws_ahead, self.explanation.uses_ratios

    @property
    def is_one_step(self) -> bool:
        """Whether each update is due at once."""
        return self.n == 1 and not self.method.keeps_episode

    def _in_use(self, names: frozenset[str]) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in SETTINGS if name in names}
        return {
            k: v
            for k, v in values.items()
            if v is not False and not (k == "experience" and v is None)
        }

    def spelled_out(self) -> dict[str, str]:
        """What to give to get these settings, whatever the defaults are."""
        used = self.method.settings - {"epsilon"}
        return {name: as_text(value) for name, value in self._in_use(used).items()}

    def command_line(self) -> list[str]:
        given = [(s, self.given[name]) for name, s in SETTINGS.items() if name in self.given]
        return [word for s, text in given for word in (f"--{s.label}", text)[: 1 + bool(s.metavar)]]

    def measures_error(self, asked: bool | None) -> bool:
        """Whether to take the RMS error after each episode. By default, control does not."""
        return "epsilon" not in self.method.settings if asked is None else asked

    def as_dict(self) -> dict[str, Any]:
        """The settings that the method uses, as JSON values under their command-line names."""
        used = (self.method.settings | {"target"}) - {"epsilon"}
        values = self._in_use(used)
        if self.behavior.kind is PolicyKind.EPSILON_GREEDY and "epsilon" in self.method.settings:
            values["epsilon"] = self.behavior.epsilon
        return {SETTINGS[name].label: _as_json(value) for name, value in values.items()}


def _as_json(value: object) -> object:
    if isinstance(value, Constant):
        return value.value
    if isinstance(value, Data):
        return value.short
    return value if isinstance(value, int | float | tuple | None) else str(value)


def as_text(value: object) -> str:
    if isinstance(value, PolicySpec) and value.table is not None:
        return value.table
    if isinstance(value, tuple):
        return ",".join(value)
    return parsing.plain(value) if isinstance(value, float) else str(value)
