"""The examples in the docs work, and their links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import tdsim
from tdtui.cli import run_command
from tdtui.cli import simulator as simulator_cli
from tdtui.simulator.actions import ACTIONS
from tests.history.support import canvas_of, finish

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def built_in_commands():
    """Those that need no file and no server."""
    for page in PAGES:
        for line in "".join(blocks(page, "sh")).splitlines():
            words = shlex.split(line, comments=True)
            plain = words[:1] == ["tdtui"] and not {">", "|"} & set(words)
            if (
                plain
                and set(words[1:3]) & set(tdsim.world_names())
                and words[1] not in ("serve", "edit", "figure", "lesson")
            ):
                yield " ".join(map(shlex.quote, words[1:]))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda p: p.name
)
def test_python_examples(page, tmp_path, monkeypatch, own_methods):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.parametrize("command", sorted(set(built_in_commands())))
def test_commands(command, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def show(session, *_):
        finish(session.step(200))
        print(canvas_of(session).text)

    monkeypatch.setattr(simulator_cli, "show", show)
    assert run_command(shlex.split(command)) == 0
    assert capsys.readouterr().out or list(tmp_path.iterdir())


@each_page
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@each_page
def test_links_to_sections(page):
    def sections(path):
        titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8"))
    assert [
        link for link in links if link[1] not in sections(page.parent / (link[0] or page))
    ] == []


def test_every_key_of_the_simulator_is_listed():
    text = (ROOT / "docs" / "using.md").read_text(encoding="utf-8")
    assert [action.shown for action in ACTIONS if f"`{action.shown}`" not in text] == []


def test_every_method_has_its_section():
    text = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^### `(.*)`", text, re.M)) == sorted(tdsim.METHODS)
