import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdsim
from tdsim.files import write_file
from tdtui.simulator.session import Session
from tests.history.support import finish, picture, start, state_bytes

FORMAT_1 = Path(__file__).parent / "format-1"


def reopened(session):
    return Session.from_bytes(session.to_bytes(), "run")


def altered(session, change):
    with np.load(io.BytesIO(session.to_bytes())) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    file = io.BytesIO()
    np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return file.getvalue()


@pytest.mark.parametrize("world", ["windy-stochastic", "max-bias"])
@pytest.mark.parametrize("algo", tdsim.METHODS)
def test_a_reopened_run_looks_and_goes_on_the_same(world, algo):
    extra = {"n": 3} if "n" in tdsim.METHODS[algo].settings else {}
    session = start(world, algo=algo, **extra)
    finish(session.step(157))
    twin = reopened(session)
    assert picture(twin) == picture(session)
    for each in (session, twin):
        finish(each.step(100))
    assert state_bytes(twin.timelines[0].simulation) == state_bytes(session.timelines[0].simulation)


def test_the_past_is_saved_too():
    session = start("cliff", "q-learning", algo="sarsa")
    session.drive("up")
    finish(session.step(40))
    session.change(0, {"algo": "sarsa", "alpha": 0.2})
    session.timelines[1].assign("r2c0", "up", 5)
    session.change_world(
        tdsim.world_from_map(
            "." * 12 + "\n" + "." * 12 + "\n.#" + "." * 10 + "\nS" + "C" * 10 + "G"
        )
    )
    finish(session.step(300))
    twin = reopened(session)
    for step in (341, 100, 41, 20, 0):
        for each in (session, twin):
            finish(each.go_to(step=step))
        assert picture(twin) == picture(session)


def test_the_file_holds_the_state_and_not_just_the_seed():
    session = start()
    finish(session.step(50))
    content = altered(session, lambda _, arrays: arrays["learner0.point2.values"].fill(-7))
    assert Session.from_bytes(content, "run").timelines[0].simulation.values["r0c0"] == -7


SAMPLES = sorted(Path(__file__).parent.glob("format-*/*.tdrun"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_stored_files_open_whole_and_go_on_as_they_did_when_they_were_saved(path):
    """`later.json` has the tables that the release which wrote each file reached 40 steps on."""
    with np.load(path) as archive:
        stored = {k.rpartition(".")[2]: archive[k] for k in archive if "learner0.point2" in k}
    session = Session.open(path)
    simulation = session.timelines[0].simulation
    state, saved_at = simulation.capture(), simulation.steps
    meaningless = {"partial", *["states"] * (simulation.settings.method.task == "planning")}
    for name in stored.keys() - meaningless:
        assert state[name].ravel().tolist() == stored[name].ravel().tolist(), name
    later = json.loads((path.parent / "later.json").read_text())[path.stem]
    for step in (saved_at + 40, 0, saved_at + 40):  # the second time by replaying all its past
        finish(session.go_to(step=step))
        if step:
            assert simulation.tables.entries.ravel().tolist() == pytest.approx(later, rel=1e-12)


def test_a_newer_file_says_so():
    content = altered(start(), lambda header, _: header.update(version=3))
    with pytest.raises(tdsim.InputError, match="newer tdtui"):
        Session.from_bytes(content, "run")


@pytest.mark.parametrize(
    ("algo", "name", "value"),
    [
        ("sarsa", "states", 10**6),
        ("sarsa", "states", -1),
        ("sarsa", "actions", 4),
        ("sarsa", "values", np.nan),
        ("mc", "t", 10**7),
        ("dyna-q", "model_next", 10**6),
        ("dyna-q", "model_pairs", 0),
        ("q-lambda", "trace_entries", 10**6),
        ("value-iteration", "t", 69),
    ],
)
def test_a_state_that_would_index_out_of_bounds_is_refused(algo, name, value):
    session = start(algo=algo)
    finish(session.step(30))
    content = altered(session, lambda _, arrays: arrays[f"learner0.point2.{name}"].fill(value))
    with pytest.raises(tdsim.InputError, match="damaged"):
        Session.from_bytes(content, "run")


def test_pickled_objects_are_not_loaded():
    content = altered(start(), lambda _, arrays: arrays.update(extra=np.array([{}], dtype=object)))
    with pytest.raises(tdsim.InputError, match="damaged"):
        Session.from_bytes(content, "run")


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(place, cut):
    session = Session.open(FORMAT_1 / "sarsa.tdrun")
    content = bytearray((FORMAT_1 / "sarsa.tdrun").read_bytes())
    at = int(place * len(content))
    content[at] ^= 0x55
    try:
        twin = Session.from_bytes(bytes(content[:at] if cut else content), "run")
    except tdsim.InputError as error:
        assert str(error).startswith("run is")
    else:
        assert picture(twin) == picture(session)


def test_writing_replaces_nothing_unasked_and_leaves_nothing_behind(tmp_path, monkeypatch):
    path = tmp_path / "a"
    write_file(path, b"old")
    with pytest.raises(tdsim.InputError, match="exists"):
        write_file(path, b"new")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(tdsim.InputError, match="No space"):
        write_file(path, b"new", overwrite=True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
