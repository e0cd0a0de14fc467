"""`Method`, the base of every learning method. Defining one with a `name` makes it available."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tdsim import parsing
from tdsim.given.settings import EXPERIENCE
from tdsim.kernel.agent import Agent
from tdsim.kernel.estimates import Table
from tdsim.kernel.part import Mark, floats, ints, shared
from tdsim.kernel.run import Learning
from tdsim.methods.explanation import Explanation, Task
from tdsim.methods.memory import Memory
from tdsim.model.world import FloatArray, World
from tdsim.settings import common
from tdsim.settings.common import SETTINGS
from tdsim.settings.data import Data
from tdsim.settings.setting import Setting
from tdsim.settings.tables.stored import starting_values
from tdsim.settings.values import Settings

METHODS: dict[str, type["Method"]] = {}
ALGO = Setting(
    "algo",
    "METHOD",
    "The method. Default: the world's own.",
    lambda _, value, __: parsing.choice("method", value, METHODS),
    "sarsa",
)
SETTINGS.update({setting.name: setting for setting in (ALGO, *common.ALL, EXPERIENCE)})

_FOR_ALL = (ALGO, common.GAMMA, common.INIT, common.SEED)
_FOR_LEARNING = (
    *_FOR_ALL,
    common.ALPHA,
    common.BEHAVIOR,
    common.ACTIONS,
    common.STEP_LIMIT,
    EXPERIENCE,
)
SETTINGS_OF_TASK = {
    Task.DYNAMIC_PROGRAMMING: _FOR_ALL,
    Task.PREDICTION: _FOR_LEARNING,
    Task.CONTROL: (*_FOR_LEARNING, common.EPSILON),
}


class Shown(NamedTuple):
    """The memory that a screen can draw. Each array is indexed [state, action]."""

    traces: FloatArray | None = None
    double: tuple[FloatArray, FloatArray] | None = None  # Q₁ and Q₂; the table is their mean
    improved_policy: FloatArray | None = None  # policy iteration's π
    previous: FloatArray | None = None  # the values that a synchronous sweep reads
    queue: FloatArray | None = None  # the priority of each entry that waits for a replay, or 0


class Method(Learning, Memory):
    """A method declares itself, and overrides `learn` and `explain`.

    Its fields are its memory. One that is named after a setting holds that setting's value.
    """

    name: ClassVar[str]  # as typed after --algo
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    section: ClassVar[tuple[int, ...]] = (99,)  # of the book, which orders the list of methods
    task: ClassVar[Task] = Task.CONTROL
    uses: ClassVar[tuple[Setting, ...]] = ()  # beside those of every method with this task
    words: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # where it takes only some of a setting's
    learns_greedy: ClassVar[bool] = False  # its default target, in place of the behaviour
    draws_ahead: ClassVar[bool] = False  # it asks for A_t+1 before it updates
    keeps_episode: ClassVar[bool] = False  # its updates are due at the end of an episode

    settings: ClassVar[frozenset[str]]  # the names of all that it uses; any other is an error

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls):
            _register(cls)
        cls.memory_fields = tuple(name for name in cls.memory_fields if name not in SETTINGS)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self.fields:
            raise AttributeError(
                f"Declare {name} in the class {type(self).__name__}, as in `{name}: float = 0.0`, "
                "so that it can be rewound and saved."
            )
        object.__setattr__(self, name, value)

    @classmethod
    def is_built_in(cls) -> bool:
        """Only these are known to say truly what they read and write."""
        return cls.__module__.startswith("tdsim.")

    @classmethod
    def explain(cls, settings: Settings) -> Explanation:
        return Explanation("its own target")

    @classmethod
    def variant(cls, settings: Settings) -> type["Method"]:
        """The class that does the work, where the settings choose between algorithms."""
        return cls

    @classmethod
    def defaults(cls, usual: Mapping[str, Any]) -> Mapping[str, Any]:
        """The defaults that it replaces. `usual` has the value that each setting would have."""
        return {}

    @classmethod
    def check_settings(cls, settings: Settings) -> None:
        """Raise an `InputError` if it cannot work with these."""

    @classmethod
    def make(cls, world: World, settings: Settings) -> Self:
        values = {name: getattr(settings, name) for name in cls.fields if name in SETTINGS}
        entries = entry_count(world, settings.method.task)
        values |= {n: floats(entries) for n, f in cls.fields.items() if f.mark is Mark.PER_ENTRY}
        return cls(**values | cls.other_fields(world, settings))

    @classmethod
    def other_fields(cls, world: World, settings: Settings) -> dict[str, Any]:
        """The fields that are neither settings nor `PerEntry`, and have no default."""
        return {}

    def assign(self, agent: Agent, state: int, action: int, value: float) -> None:
        """The user has typed a value into this entry."""
        agent.table.set(agent.table.entry(state, action), value)

    def shown(self, agent: Agent) -> Shown:
        return Shown()


def _register(method: type[Method]) -> None:
    """A method from outside may be defined again, as happens in a notebook."""
    built_in = [each for each in METHODS.values() if each.is_built_in()]
    reserved = {s.name: s for each in built_in for s in each.uses}
    reserved |= {s.name: s for s in (ALGO, *common.ALL, EXPERIENCE)}
    if any(each.name == method.name for each in built_in):
        raise TypeError(f"{method.name} is the name of a built-in method.")
    for setting in method.uses:
        if reserved.get(setting.name, setting) is not setting:
            raise TypeError(f"{setting.name} is the name of a built-in setting.")
    method.task, method.title = Task(method.task), getattr(method, "title", method.name)
    method.settings = frozenset(s.name for s in (*SETTINGS_OF_TASK[method.task], *method.uses))
    SETTINGS.update({setting.name: setting for setting in method.uses})
    METHODS[method.name] = method


def entry_count(world: World, task: Task) -> int:
    return world.action_ids.size if task is Task.CONTROL else len(world.states)


def by_state(agent: Agent, per_entry: Any) -> FloatArray:
    """A copy of a flat array, with a row for each state."""
    return np.array(per_entry).reshape(agent.table.rows, -1)


def make_table(world: World, init: float | Data, task: Task, copies: int = 1) -> Table:
    per_action = task is Task.CONTROL
    sizes = world.action_counts if per_action else (~world.terminal).astype(np.int64)
    width = world.width if per_action else 1
    values = starting_values(init, world, per_action) if isinstance(init, Data) else init
    initial = np.tile(np.where(np.arange(width) < sizes[:, None], values, 0.0), (copies, 1))
    return Table(
        rows=len(initial),
        width=width,
        full_rows=bool(np.all(sizes[~world.terminal] == width)),
        row_sizes=shared(np.tile(sizes, copies)),
        initial=shared(initial),
        values=memoryview(initial.flatten().data).cast("B").cast("d"),
        counts=ints(initial.size),
    )
