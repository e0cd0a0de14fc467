"""Machine code on disk is never stale, and trouble with it never stops a run."""

import shutil
import sys
from pathlib import Path

import pytest

import tdsim
from tdsim.compiled import cache
from tests.engine.support import snapshot


def run(*, compiled: bool = True) -> tdsim.Simulation:
    simulation = tdsim.Simulation("windy", algo="sarsa", compiled=compiled)
    simulation.run(steps=500)
    return simulation


@pytest.fixture
def kernel_file(tmp_path, monkeypatch) -> Path:
    """A good kernel, alone in a cache of its own, that this process has not loaded."""
    folder = tmp_path / "cache"
    folder.mkdir()
    copied = shutil.copy(run()._driver._source._path, folder)
    monkeypatch.setenv("TDSIM_CACHE", str(folder))
    monkeypatch.setattr(cache, "_sources", {})
    return Path(copied)


@pytest.fixture
def broken_compiler(kernel_file, tmp_path, monkeypatch) -> None:
    package = tmp_path / "tdsim"
    package.mkdir()
    (package / "__init__.py").write_text("raise RuntimeError('no compiler here')")
    monkeypatch.setattr(cache, "PACKAGE", package)


def assert_runs(engine: str) -> None:
    simulation = run()
    assert simulation.engine == engine
    assert snapshot(simulation) == snapshot(run(compiled=False))


def test_a_cached_kernel_needs_no_compiler(broken_compiler):
    assert_runs("compiled")


def test_a_damaged_kernel_is_compiled_again(kernel_file):
    kernel_file.write_bytes(b"rubbish")
    assert_runs("compiled")
    assert list(kernel_file.parent.iterdir()) == [kernel_file]
    assert kernel_file.stat().st_size > 1000


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda good: good[:500], lambda good: good[:-1] + bytes([good[-1] ^ 1])],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_kernel_is_never_loaded(kernel_file, broken_compiler, damage):
    kernel_file.write_bytes(damage(kernel_file.read_bytes()))
    with pytest.warns(UserWarning, match="Compiling failed"):
        assert_runs("interpreted")


def test_a_failed_compile_warns_once_and_says_why(kernel_file, broken_compiler):
    kernel_file.unlink()
    with pytest.warns(UserWarning, match="no compiler here") as warnings:
        assert_runs("interpreted")
        assert_runs("interpreted")
    assert len(warnings) == 1


def test_a_compiler_that_cannot_start_is_a_failed_compile(kernel_file, tmp_path, monkeypatch):
    kernel_file.unlink()
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with pytest.warns(UserWarning, match="Compiling failed.*no-python"):
        assert_runs("interpreted")


def test_compilers_wait_their_turn_unless_someone_waits_for_them(
    kernel_file, broken_compiler, monkeypatch
):
    kernel_file.unlink()
    monkeypatch.setattr(cache, "MOST_COMPILERS", 0)
    simulation = tdsim.Simulation("windy", algo="sarsa")
    while simulation.engine == "interpreted":
        simulation.advance()
    assert simulation.engine == "compiling" and simulation._driver._source._compiler is None
    with pytest.warns(UserWarning, match="no compiler here"):
        run()


@pytest.mark.parametrize("problem", ["cannot be made", "read-only"])
def test_a_useless_folder_is_replaced_by_a_temporary_one(problem, tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    if problem == "read-only":
        monkeypatch.setattr(cache.os, "access", lambda *_: False)  # chmod does not stop root
    else:
        folder.touch()
    monkeypatch.setenv("TDSIM_CACHE", str(folder))
    path = cache.cache_folder() / "probe.kernel"
    cache.store(path, b"code")
    assert tmp_path not in path.parents
    assert path.read_bytes().endswith(b"code")


def test_an_edit_to_any_compiled_file_changes_the_digest(tmp_path):
    package = Path(shutil.copytree(cache.PACKAGE, tmp_path / "tdsim"))
    files = [
        p for name in ("kernel", "methods", "compiled") for p in package.glob(f"{name}/**/*.py")
    ]
    digests = {cache.source_digest(package)}
    assert digests == {cache.source_digest(cache.PACKAGE)}
    for path in files:
        path.write_bytes(path.read_bytes() + b"\n")
        digests.add(cache.source_digest(package))
    assert len(digests) == len(files) + 1 > 20


def test_a_kernel_made_from_other_source_is_not_used(broken_compiler, monkeypatch):
    monkeypatch.setattr(cache, "_build", lambda: "edited")
    with pytest.warns(UserWarning, match="Compiling failed"):
        assert_runs("interpreted")
