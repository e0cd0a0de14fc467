"""Neither a guest nor a watcher is shown where the host keeps their files."""

import pytest

from tdtui.editor.file import open_for_editing
from tdtui.editor.screen import EditorScreen
from tdtui.simulator.session import Session
from tdtui.terminal.palette import DARK
from tests.screen.support import keys_in, play, press

SECRET = "private"
GRID = 'map = """\nS.G\n...\n"""\n'
PROCESS = (
    'states = ["a", "b"]\nstart = "a"\ntransitions = [{state = "a", action = "go", to = "b"}]\n'
)
EVERYWHERE = "space " + " escape ".join("yWwx?gsoSX")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / SECRET).mkdir()
    monkeypatch.chdir(folder)
    return folder


def texts_seen(session, keys, **options):
    """What the user saw after each key, with the clipboard, and what was published."""
    own, published = [], []

    async def script(pilot):
        app = pilot.app
        app.subscribe(published.append)
        for key in keys_in(keys):
            await press(pilot, key)
            own.extend([app.front.draw(250, 24).text, app.clipboard])
            own.extend(str(widget.content) for widget in app.screen.query("Static"))

    play(session, script, **options)
    return "\n".join(own), "\n".join(picture.draw(DARK, 250, 24).text for picture in published)


@pytest.mark.parametrize("text", [GRID, PROCESS])
def test_a_guest_sees_no_path(text, folder):
    (folder / "world.toml").write_text(text)
    copied = Session.from_bytes(Session.from_name(str(folder / "world.toml")).to_bytes(), "A run")
    own, _ = texts_seen(copied, EVERYWHERE, guest=True)
    assert "tdtui WORLD" in own and SECRET not in own


def test_a_watcher_sees_no_path_that_the_host_does(folder):
    (folder / "world.toml").write_text(GRID)
    editor = EditorScreen(*open_for_editing(str(folder / "world.toml")))
    keys = "right w n backspace enter S enter y escape escape"  # with no title, it is saved and run
    own, published = texts_seen(None, keys, first_screen=editor)
    assert f"Saved. To run it: tdtui {folder}" in own and f"tdtui {folder}" in own
    assert "Editor" in published and "tdtui WORLD" in published and SECRET not in published
