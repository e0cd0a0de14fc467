"""Machine code means what Python means, is never stale, and trouble with it never stops a run."""

import importlib
import math
import struct
import subprocess
import sys
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdsim
from tdsim.kernel.part import Floats, Part, floats, high_bits
from tdsim.runtime.compiler import cache, library, machine
from tdsim.runtime.compiler.shape import CannotCompileError, shape_of
from tdsim.runtime.compiler.translator import translate
from tests.engine.support import snapshot


class Sums(Part):
    x: float
    y: float
    i: int
    j: int
    out: Floats
    used: int = 0

    def keep(self, value: float) -> None:
        self.out[self.used] = value
        self.used += 1

    def first_above(self, limit, step=2):
        for k in range(10, -5, -1):
            if k == 7:
                continue
            if k * step < limit:
                return k, True
        return -0.5, False

    def advance(self) -> None:
        x, y, i, j, keep = self.x, self.y, self.i, self.j, self.keep
        keep(x + y * i - j)
        keep(-x)
        keep(abs(x) + abs(i))
        keep(max(x, y))
        keep(min(x, y, i))
        keep(int(x) + float(i) + bool(y))
        keep(x if i < j <= 3 else j)
        keep((i and x) or y)
        keep((not x) + (i != j) + (x == y))
        keep(i >> 2)
        keep((i << 3 | j) ^ ~i & 77)
        keep(high_bits(i * 0x9E3779B97F4A7C15, 40))
        keep(math.exp(x / 100) + math.sqrt(abs(y)) + math.cos(x) + math.tanh(y) + abs(x) ** 0.3)
        total, n = 0, 0  # a whole number that turns into a float
        while True:
            total += 0.25 * n
            n += 1
            if n > abs(j) % 5:
                break
        keep(total)
        found, any_found = self.first_above(i, step=3)
        keep(found + any_found)
        keep(self.out[i % 7 - 7])
        keep(i // j + i % j + x / j)
        keep(self.out[i])


def outcome(run, **numbers):
    part, error = Sums(out=floats(20), **numbers), None
    try:
        run(part)
    except (IndexError, ZeroDivisionError) as raised:
        error = type(raised)
    return struct.pack("20d", *part.out), part.used, error


@pytest.fixture(scope="module")
def sums_program():
    return machine.Program(translate(shape_of(Sums(x=0, y=0, i=0, j=0, out=floats(1)))))


NUMBERS, WHOLE = st.floats(-1000, 1000) | st.sampled_from([0.0, -0.0, 1.0]), st.integers(-30, 30)


@given(st.lists(st.tuples(NUMBERS, NUMBERS, WHOLE, WHOLE), min_size=5))
def test_python_and_machine_code_agree_to_the_bit_and_raise_alike(sums_program, cases):
    for x, y, i, j in cases:
        numbers = {"x": x, "y": y, "i": i, "j": j}
        assert outcome(sums_program, **numbers) == outcome(Sums.advance, **numbers)


class Listing(Part):
    def advance(self):
        return sum([1, 2])


class Recursive(Part):
    def advance(self):
        self.advance()


class Truncating(Part):
    count: int = 0

    def advance(self):
        self.count += 0.5


class Falling(Part):
    count: int = 0

    def sometimes(self):
        if self.count:
            return 1

    def advance(self):
        self.count = self.sometimes()


class Printing(Part):
    def advance(self):
        print("step")


@pytest.mark.parametrize("cls", [Listing, Recursive, Truncating, Falling, Printing])
def test_what_would_mean_something_else_is_refused_by_name(cls):
    with pytest.raises(CannotCompileError, match=rf"{cls.__name__}\."):
        translate(shape_of(cls()))


def run(*, compiled: bool = True) -> tdsim.Simulation:
    simulation = tdsim.Simulation("chain", algo="td", compiled=compiled)
    simulation.run(steps=500)
    return simulation


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A cache of its own, and a process that has loaded nothing."""
    monkeypatch.setenv("TDSIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(library, "_requests", {})
    monkeypatch.setattr(library, "warnings_given", [])
    return tmp_path / "cache"


def assert_runs(engine: str) -> None:
    library._requests.clear()
    simulation = run()
    assert simulation._runner.engine == engine
    assert snapshot(simulation) == snapshot(run(compiled=False))


def test_code_on_disk_is_not_made_again(folder, monkeypatch):
    run()
    monkeypatch.setattr(machine, "_object_file", None)
    assert_runs("compiled")


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda good: good[:500], lambda good: good[:-1] + bytes([good[-1] ^ 1])],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_file_is_made_again(folder, damage):
    run()
    (path,) = folder.iterdir()
    good = path.read_bytes()
    path.write_bytes(damage(good))
    assert_runs("compiled")
    assert [each.read_bytes() for each in folder.iterdir()] == [good]


def test_a_folder_that_cannot_be_made_only_costs_time(folder):
    folder.touch()
    assert_runs("compiled")


def test_the_cache_is_bounded_and_leaves_other_files_alone(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_FILES", 3)
    folder.mkdir()
    (folder / "notes.kernel").touch()
    for number in range(8):
        assert cache.kept(str(number), lambda: b"code") == b"code"
    assert len(list(folder.iterdir())) == 4 and (folder / "notes.kernel").exists()


def test_simulations_of_one_shape_share_one_compilation(folder):
    for seed in range(6):
        tdsim.Simulation("chain", seed=seed)._runner.compile_ahead()
    assert len(library._requests) == 1


def test_without_llvmlite_it_interprets_and_says_so_once():
    program = (
        "import sys; sys.modules['llvmlite'] = None; import tdsim\n"
        "for algo in 'sarsa', 'q-learning':\n"
        "    simulation = tdsim.Simulation('cliff', algo=algo, compiled=True)\n"
        "    simulation.run(steps=100); print(simulation.steps, simulation._runner.engine)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["100", "interpreted"] * 2
    assert done.stderr.count("llvmlite would not load") == 1


MODULE = """
import tdsim

PRIZE = 1.0


class Fixed(tdsim.Method):
    name = "fixed-target"

    def learn(self, agent, experience):
        S, A, _, _ = agent.transition()
        agent.update_Q(S, A, PRIZE * {factor})
"""


def test_an_edited_method_never_runs_stale_code(folder, tmp_path, monkeypatch, own_methods):
    def learned():
        simulation = tdsim.Simulation("grid", algo="fixed-target", alpha=1, compiled=True)
        simulation.run(steps=50)
        return simulation.q[0].max(), simulation._runner.engine

    path = tmp_path / "my_method.py"
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    path.write_text(MODULE.format(factor=2))
    module = importlib.import_module("my_method")
    assert learned() == (2, "compiled")
    module.PRIZE = 5.0
    assert learned() == (10, "compiled")
    path.write_text(MODULE.format(factor=30))
    importlib.reload(module)
    assert learned() == (30, "compiled")

    path.write_text(MODULE.format(factor=400))
    importlib.reload(module)
    path.write_text(MODULE.format(factor=5000))  # edited again, but this is not what is running
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        assert learned() == (400, "interpreted")
    assert "has changed since it was imported" in str(warned[0].message)
    del sys.modules["my_method"]
