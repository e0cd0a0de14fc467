"""A real server, the real OpenSSH client, and an emulated terminal for each."""

import contextlib
import fcntl
import itertools
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import pyte

HERE = Path(__file__).parent
CODE = "open-sesame"
PATIENCE = 40  # seconds; reached only when a test fails
TDTUI = [sys.executable, "-m", "tdtui"]
UNSUPPORTED = re.compile(rb"\x1b\[[<>=?][0-9;]*(?:u|\$p)")  # pyte would print these as text
# Makes the pty the controlling terminal, so that resizes are signalled. preexec_fn is unsafe here.
ADOPT = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)

_serial_numbers = itertools.count(1)


def eventually(condition: Callable[[], object], explain: Callable[[], str] = str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)


def is_gone(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Window:
    """A command on an emulated terminal."""

    def __init__(self, command: list[str], environment: dict[str, str], size: tuple[int, int]):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.beside: Window | None = None  # read along with this one, or it would block
        self._fd, inner = pty.openpty()
        self.resize(*size)
        self.process = subprocess.Popen(
            [sys.executable, "-SI", "-c", ADOPT, *command], env=environment,
            stdin=inner, stdout=inner, stderr=inner, start_new_session=True,
        )  # fmt: skip
        os.close(inner)

    def resize(self, width: int, height: int) -> None:
        self.screen.resize(height, width)
        fcntl.ioctl(self._fd, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def read(self, chunks: int = 16) -> None:
        if self.beside:
            self.beside.read()
        with contextlib.suppress(OSError):  # the command has ended
            for _ in range(chunks):
                if not select.select([self._fd], [], [], 0)[0]:
                    return
                data = os.read(self._fd, 2**16)
                self.output += data
                self._stream.feed(UNSUPPORTED.sub(b"", data))

    @property
    def lines(self) -> list[str]:
        self.read()
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return ["".join(self.screen.buffer[y][x].data for x in columns).rstrip() for y in rows]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def expect(self, pattern: str) -> re.Match[str]:
        found: list[re.Match[str]] = []

        def appeared() -> bool:
            found.extend(filter(None, [re.search(pattern, self.text)]))
            return bool(found)

        eventually(appeared, lambda: f"No {pattern!r} in:\n{self.text}")
        return found[0]

    def press(self, keys: str | bytes, then: str = "") -> None:
        data = keys.encode() if isinstance(keys, str) else keys
        while data:
            data = data[os.write(self._fd, data[:512]) :]
            self.read()
        self.expect(then)

    @property
    def personal_code(self) -> str:
        return self.expect(r"(?:your|personal) code (?:is )?(\w{4}-\w{4})")[1]

    def ended(self) -> int:
        eventually(lambda: self.read() or self.process.poll() is not None, lambda: self.text)
        self.read(chunks=10_000)
        return self.process.returncode

    @property
    def restored(self) -> bool:
        """The main screen, the cursor and wrapping are back, and the mouse is off."""
        modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        wanted = {b"1049": b"l", b"25": b"h", b"7": b"h", b"1000": b"l"}
        return wanted.items() <= modes.items()

    def hang_up(self) -> None:
        """As when the terminal's window is closed."""
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), self._fd)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._fd)


class Class:
    """`tdtui serve` on a free loopback port. Closing it ends every process that it started."""

    def __init__(
        self, folder: Path, *words: str, stage: tuple[int, int] | None = None, code: str = CODE
    ) -> None:
        self.folder, self._windows, self._has_stage = folder, list[Window](), bool(stage)
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if name in ("PATH", "HOME", "TDSIM_CACHE", "LD_LIBRARY_PATH")
        } | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.environment["TDTUI_STATE"] = str(folder / "state")
        self.environment["PYTHONPATH"] = os.pathsep.join(
            map(str, (HERE / "priority", HERE.parents[1]))
        )
        command = [*TDTUI, "serve", *words, "--port", "0", "--host-key", str(folder / "key")]
        command += ["--code", code] * bool(code)
        self._log = folder / "log"
        if stage:
            self.stage = Window(command, self.environment, stage)
            self.process = self.stage.process
        else:
            with self._log.open("w") as log:
                self.process = subprocess.Popen(
                    [*command, "--headless"], env=self.environment, cwd=folder,
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                )  # fmt: skip
        said = (lambda: self.stage.text) if stage else (lambda: self.log)
        try:
            eventually(lambda: "SHA256" in said() or self.process.poll() is not None, said)
            self.invitation = said()
            self.port, self.code = (
                int(self.told(r"ssh -p (\d+)")),
                code or self.told(r"Code +(\S+)"),
            )
        except BaseException:
            self.close()
            raise

    def told(self, pattern: str) -> str:
        found = re.search(pattern, self.invitation)
        assert found, self.invitation
        return found[1]

    @property
    def log(self) -> str:
        return self._log.read_text()

    def logged(self, text: str) -> None:
        eventually(lambda: text in self.log, lambda: self.log)

    @property
    def fork_server(self) -> psutil.Process | None:
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.Error):
                if "tdtui.classroom.copies.forkserver" in child.cmdline():
                    return child
        return None

    @property
    def copies(self) -> list[psutil.Process]:
        return fork_server.children() if (fork_server := self.fork_server) else []

    def window(self, command: list[str], size: tuple[int, int], **variables: str) -> Window:
        self._windows.append(Window(command, self.environment | variables, size))
        if self._has_stage:
            self._windows[-1].beside = self.stage
        return self._windows[-1]

    def client(self, program: str = "ssh") -> list[str]:
        options = (
            f"Port={self.port}", f"UserKnownHostsFile={self.folder / 'known_hosts'}",
            "StrictHostKeyChecking=accept-new", "LogLevel=ERROR", "EscapeChar=none",
            "SendEnv=LANG COLORTERM NO_COLOR",
        )  # fmt: skip
        return [program, "-F", os.devnull, *(f"-o{option}" for option in options)]

    def answering(self, code: str) -> dict[str, str]:
        """Variables that make ssh give this code by itself."""
        script = self.folder / f"askpass-{code.encode().hex()}"
        if not script.exists():
            script.write_text(f"#!/bin/sh\necho {shlex.quote(code)}\n")
            script.chmod(0o700)
        return {"SSH_ASKPASS": str(script), "SSH_ASKPASS_REQUIRE": "force"}

    def connect(
        self, name: str, size: tuple[int, int] = (80, 24), code: str = "", **variables: str
    ) -> Window:
        command = [*self.client(), "-l", name, "127.0.0.1"]
        return self.window(command, size, **self.answering(code or self.code), **variables)

    def join(self, name: str = "", size: tuple[int, int] = (80, 24), **variables: str) -> Window:
        """Under a new name, unless one is given: a namesake is greeted with a message."""
        window = self.connect(name or f"student{next(_serial_numbers)}", size, **variables)
        window.expect(r"(?s)(step|t) \d.*q leave")
        return window

    def join_with_copy(self, name: str = "", **options: Any) -> Window:
        window = self.join(name, **options)
        window.press("c", "back to the stage")
        return window

    def run(self, *words: str, program: str = "ssh", code: str = "") -> tuple[int, str]:
        """A client with no terminal. Gives its status and all that it printed."""
        result = subprocess.run(
            [*self.client(program), *words], cwd=self.folder, timeout=PATIENCE, text=True,
            env=self.environment | self.answering(code or self.code),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
        return result.returncode, result.stdout

    def download(self, code: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            [*self.client(), "anyone@127.0.0.1", "download"], timeout=PATIENCE, capture_output=True,
            env=self.environment | self.answering(code), stdin=subprocess.DEVNULL,
        )  # fmt: skip

    @property
    def url(self) -> str:
        return self.told(r"(http://\S+)").replace("localhost", "127.0.0.1") + "/"

    def close_windows(self) -> None:
        while self._windows:
            self._windows.pop().close()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.close_windows()
        if self._has_stage:
            self.stage.close()
