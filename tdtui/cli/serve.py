"""The command that opens a classroom."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdsim.errors import InputError, quoted
from tdsim.parsing import choice, whole_number
from tdtui.classroom.limits import Limits
from tdtui.cli.options import Command, settings_options, world_options
from tdtui.cli.simulator import look_options, take_session, versus_option

if TYPE_CHECKING:
    from tdtui.simulator.screen import SimulatorScreen

USUAL = Limits()
WEB_PORT = 8000


def _number(
    flag: str, default: int | None, low: int, high: int, text: str
) -> Callable[[Command], Command]:
    def check(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
        return default if value is None else whole_number(flag, value, low, high)

    shown = "" if default is None else f" [default: {default}]"
    return click.option(flag, metavar="N", callback=check, help=text + shown)


def _first_screen(lesson: str | None, options: dict[str, Any]) -> "SimulatorScreen | None":
    if lesson is None:
        from tdtui.simulator.screen import SimulatorScreen

        session = take_session(options)
        return SimulatorScreen(session) if session else None
    if any(value not in (None, ()) for value in options.values()):
        raise InputError("A lesson brings its own world and settings. Give one or the other.")
    from tdtui.lessons import load_lesson
    from tdtui.lessons.screen import LessonScreen

    return LessonScreen(load_lesson(lesson))


def _set_going(screen: "SimulatorScreen | None", speed: str) -> None:
    from tdtui.simulator.playback import SPEEDS

    if choice("speed", speed, ["0", *(str(each) for each in SPEEDS if each)]) != "0":
        if screen is None:
            raise InputError("Name a world to run at that speed, as in: tdtui serve windy")
        screen.playback.run_at(int(speed))


@click.command()
@world_options(required=False)
@click.option("--lesson", metavar="NAME", help="Put a lesson on the stage instead of a world.")
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS",
    help="Where to listen; 0.0.0.0 lets the room in. [default: this computer only]",
)  # fmt: skip
@_number("--port", 2222, 0, 65535, "The SSH port; 0 picks a free one.")
@click.option("--code", metavar="CODE", help="The class code. [default: $TDTUI_CODE, or a new one]")
@click.option("--headless", is_flag=True, help="Run the stage by itself, with no terminal.")
@click.option("--speed", metavar="N", help="Steps a second. [default: 30 if headless, else 0]")
@click.option("--web", is_flag=True, help="Let browsers join too. Needs the web extra.")
@_number(
    "--web-port", None, 0, 65535, f"The port for browsers; implies --web. [default: {WEB_PORT}]"
)
@click.option(
    "--web-url", metavar="URL", help="The address of your HTTPS proxy, for the card; implies --web."
)
@click.option("--announce", metavar="NAME", help="The host name that the stage tells students.")
@click.option(
    "--host-key", type=click.Path(path_type=Path), metavar="FILE",
    help="The server's private key, made if missing. [default: in your config folder]",
)  # fmt: skip
@_number("--max-students", USUAL.students, 1, 5000, "Students connected at once.")
@_number("--max-copies", USUAL.copies, 0, 1000, "Own copies at once; 0 allows none.")
@_number("--copy-cpu", USUAL.copy_cpu, 5, 100, "Per cent of one core for each copy.")
@_number("--copy-memory", USUAL.copy_memory, 32, 2**16, "MB for each copy.")
@_number("--max-parked", USUAL.parked, 1, 2**16, "MB for all parked copies together.")
@versus_option
@settings_options
@look_options
def serve(
    lesson: str | None, headless: bool, speed: str | None, theme: str, ascii_only: bool,
    **options: Any,
) -> int:  # fmt: skip
    """Teach a class that follows over SSH.

    Students join with plain ssh and the class code, watch the stage, and can take their own copy
    of it. On the stage, g asks the class, @ shows how to join, # lists the room, and ! calls
    everyone back.
    """
    if not hasattr(os, "fork"):
        raise InputError("The classroom runs on Linux, macOS or WSL. Students can use any system.")
    names = ("host", "port", "web", "web_port", "web_url", "code", "host_key", "announce")
    host, port, web, web_port, web_url, code, host_key, announce = map(options.pop, names)
    caps = ("max_students", "max_copies", "copy_cpu", "copy_memory", "max_parked")
    limits = Limits(*map(options.pop, caps))
    if web_url is not None and not re.fullmatch(r"https?://[!-\"$-~]{1,120}", web_url):
        raise InputError(
            f"--web-url takes an address such as https://rl.example.edu/, not {quoted(web_url)}."
        )
    if announce is not None and not (announce.isprintable() and len(announce.split()) == 1):
        raise InputError(f"--announce takes a host name or an address, not {quoted(announce)}.")
    screen = _first_screen(lesson, options)
    if headless and screen is None:
        raise InputError("Name a world or a lesson, as in: tdtui serve windy --headless")
    _set_going(screen, speed or ("30" if headless and not lesson else "0"))

    from tdtui.classroom.presenter.app import StageApp
    from tdtui.classroom.server.log import Log
    from tdtui.classroom.server.service import Access, Server

    web_port = WEB_PORT if (web or web_url) and web_port is None else web_port
    code = os.environ.get("TDTUI_CODE") if code is None else code
    access = Access(host, port, web_port, code, host_key, announce, web_url)
    server = Server(access, limits, theme, Log().add if headless else lambda _: None)
    if not (headless or (sys.stdin.isatty() and sys.stdout.isatty())):
        raise InputError("The stage needs a terminal. To run it by itself, add --headless.")
    stage = StageApp(server, screen, theme=theme, ascii_only=ascii_only)
    with server:
        if headless:
            for label, value in server.invitation.facts:
                click.echo(f"{label:<10}{value}")
            click.echo(server.invitation.advice)
        return stage.teach(headless=headless)
