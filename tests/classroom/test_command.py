"""`tdtui serve` given bad input, and what it costs the other commands."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tdtui.cli import run_command


@pytest.fixture
def refusal(capsys: pytest.CaptureFixture[str], tmp_path: Path):
    def refuse(*words: str) -> str:
        assert run_command(["serve", "--port", "0", "--host-key", f"{tmp_path}/key", *words]) == 2
        said = capsys.readouterr().err
        assert said.count("\n") == 1
        return said

    return refuse


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("windy", "add --headless"),
        ("--headless", "Name a world or a lesson"),
        ("--speed 30", "Name a world"),
        ("wnidy --headless", "Did you mean 'windy'"),
        ("--lesson nonesuch --headless", "Unknown lesson"),
        ("windy --lesson nonesuch", "one or the other"),
        ("windy --port 70000", "--port"),
        ("windy --max-students 0", "--max-students"),
        ("windy --copy-cpu lots", "--copy-cpu"),
        ("windy --speed 7", "Choose from: 0, 1, 2, 5"),
        ("windy --code=", "A class code is"),
        ("windy --code=---", "A class code is"),
        ("windy --code=a\x1bb", "A class code is"),
        ("windy --announce=a\x1bb", "--announce takes"),
        ("windy --web-url rl.example.edu", "--web-url takes"),
        ("windy --web-url https://rl.example.edu --web-port 0 --code abc", "at least 6"),
        ("windy --host=a..b", "Cannot find the address"),
        ("windy --host-key .", "is not a file"),
    ],
)
def test_bad_input_gets_one_clear_line(refusal, words: str, message: str) -> None:
    assert message in refusal(*words.split(" "))


@pytest.mark.parametrize("option", ["--port", "--web-port"])
def test_a_port_in_use_is_named_with_its_option(refusal, option: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = refusal("windy", "--headless", option, str(port))
    assert said == f"tdtui: Port {port} is in use. Choose another with {option}.\n"


def test_the_web_extra_is_asked_for_by_name(refusal, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "segno", None)
    assert "[web]" in refusal("windy", "--headless", "--web-port", "0")


def test_listing_the_commands_loads_none_of_the_classrooms_libraries() -> None:
    script = "import sys, tdtui.cli.serve; print(*sys.modules)"  # as --help does
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=root).split()
    assert not {"asyncssh", "aiohttp", "textual", "resource", "termios"} & set(loaded)
