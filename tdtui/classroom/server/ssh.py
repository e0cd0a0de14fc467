"""The SSH entrance. It grants a terminal on the class, and asyncssh refuses all the rest."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator

import asyncssh

from tdtui.classroom.server.room import Hall
from tdtui.classroom.server.student import Seat
from tdtui.classroom.terminal import describe

PARTING_SECONDS = 2  # for a client to read its farewell and hang up by itself
BACKLOG = 2**15  # bytes unsent at which a student counts as stalled
VARIABLES = ["COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE"]
# Clients would choose ChaCha20, which costs asyncssh several times as much for each frame.
CIPHERS = ["aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr"]


class Visitor(asyncssh.SSHServer):
    """One connection."""

    def __init__(self, hall: Hall, everyone: set["Visitor"]) -> None:
        self.hall, self._everyone = hall, everyone
        self._greeted = self._has_session = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection = conn
        self._everyone.add(self)
        self.hall.lobby.enter(self, conn.get_extra_info("peername", ("",))[0], conn.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._everyone.discard(self)
        self.hall.lobby.leave(self)

    def begin_auth(self, username: str) -> bool:
        if not self._greeted:
            self._greeted = True
            self.connection.send_auth_banner("tdtui classroom: the password is the class code.\n")
        return True

    def password_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        return await self.hall.doorkeeper.admits(password)

    def session_requested(self) -> "ClassSession | bool":
        first, self._has_session = not self._has_session, True
        return first and ClassSession(self)

    def part(self) -> None:
        asyncio.get_running_loop().call_later(PARTING_SECONDS, self.connection.abort)


class ClassSession(asyncssh.SSHServerSession[bytes]):
    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._seat: Seat | None = None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan
        chan.set_write_buffer_limits(BACKLOG)

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        return True  # only to say why it will not be run

    def session_started(self) -> None:
        channel, hall = self._channel, self._visitor.hall
        term = channel.get_terminal_type()
        if channel.get_command() is not None:
            return self._refuse("This is a classroom: it runs no commands. Connect without one.")
        if term is None:
            return self._refuse("The class needs a terminal. Connect with ssh -t.")
        terminal = describe(term, channel.get_environment())
        name = channel.get_extra_info("username")
        self._seat = hall.seat(name, terminal.resized(*channel.get_terminal_size()[:2]), self)
        if self._seat:
            hall.lobby.leave(self._visitor)

    def _refuse(self, reason: str) -> None:
        self._channel.write_stderr(f"{reason}\r\n".encode())
        self.hang_up(1)

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        if self._seat:
            self._seat.receive(data)

    def eof_received(self) -> bool:
        return True  # a student with no more keys to send may go on watching

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._seat:
            self._seat.resize(width, height)

    def pause_writing(self) -> None:
        if self._seat:
            self._seat.stall()

    def resume_writing(self) -> None:
        if self._seat:
            self._seat.flow()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._seat:
            self._seat.vacate()
            self._seat = None
        self._visitor.part()

    def write(self, data: bytes) -> None:
        with contextlib.suppress(OSError):  # the channel closed a moment ago
            self._channel.write(data)

    def hang_up(self, status: int) -> None:
        self._channel.exit(status)
        self._visitor.part()


@contextlib.asynccontextmanager
async def ssh_entrance(
    hall: Hall, listener: socket.socket, key: asyncssh.SSHKey
) -> AsyncIterator[None]:
    visitors: set[Visitor] = set()
    server = await asyncssh.listen(
        sock=listener,
        backlog=1024,
        server_factory=lambda: Visitor(hall, visitors),
        server_host_keys=[key],
        server_version="tdtui",
        kex_algs="-diffie-hellman-*,rsa*",  # slow enough for a stranger to hold up the hall
        encryption_algs=CIPHERS,
        compression_algs=["none"],
        public_key_auth=False,
        kbdint_auth=False,
        gss_host=None,
        max_auth_tries=3,
        max_startups=None,  # the lobby does this without turning a class away
        agent_forwarding=False,
        accept_env=VARIABLES,
        line_editor=False,
        encoding=None,
        window=2**16,
        keepalive_interval=20,
        keepalive_count_max=3,
    )
    try:
        yield
    finally:
        server.close()
        if closing := [asyncio.create_task(each.connection.wait_closed()) for each in visitors]:
            await asyncio.wait(closing, timeout=PARTING_SECONDS)
        for visitor in list(visitors):
            visitor.connection.abort()
