"""The SSH server. It grants a terminal on the class or a student's own run, and nothing else."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator

import asyncssh

from tdtui.classroom.controls import Controls
from tdtui.classroom.server.address import Invitation
from tdtui.classroom.server.connection import Connection
from tdtui.classroom.server.link import RUN_FILE, Farewell
from tdtui.classroom.server.room import Room
from tdtui.classroom.server.student import Student
from tdtui.classroom.terminal import describe

BANNER = "tdtui classroom: the password is the class code, or your personal code.\n"
DOWNLOAD = "download"  # the one word that may follow the host
PARTING_SECONDS = 2  # for a client to read its farewell and hang up by itself
BACKLOG = 2**15  # bytes unsent at which a student counts as stalled
VARIABLES = ["COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "LC_CTYPE"]
# Clients would choose ChaCha20, which costs asyncssh several times as much for each frame.
CIPHERS = ["aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr"]


class Client(asyncssh.SSHServer):
    """One connection."""

    def __init__(self, room: Room, invitation: Invitation, everyone: set["Client"]) -> None:
        self.room, self.invitation, self._everyone = room, invitation, everyone
        self.code: bytes | None = None  # the one that was accepted
        self._greeted = self._has_session = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.ssh = conn
        self._everyone.add(self)
        self.room.pending.add(self, conn.get_extra_info("peername", ("",))[0], conn.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        self._everyone.discard(self)
        self.room.pending.remove(self)

    def begin_auth(self, username: str) -> bool:
        if not self._greeted:
            self._greeted = True
            self.ssh.send_auth_banner(BANNER)
        return True

    def password_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        self.code = await self.room.codes.accepted(password)
        return self.code is not None

    def session_requested(self) -> "SshLink | bool":
        first, self._has_session = not self._has_session, True
        return first and SshLink(self)

    def part(self) -> None:
        asyncio.get_running_loop().call_later(PARTING_SECONDS, self.ssh.abort)


class SshLink(asyncssh.SSHServerSession[bytes]):
    def __init__(self, client: Client) -> None:
        self._client = client
        self._connection: Connection | None = None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan
        chan.set_write_buffer_limits(BACKLOG)

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        return True  # to send a student's run, or to say that commands are not run

    def session_started(self) -> None:
        channel, room, code = self._channel, self._client.room, self._client.code
        command, term = channel.get_command(), channel.get_terminal_type()
        assert code
        if command is not None and command.strip() == DOWNLOAD:
            self._sending = asyncio.create_task(self._send_run(room.student_with(code)))
        elif command is not None:
            self._refuse("This is a classroom: it runs no commands. Connect without one.")
        elif term is None:
            self._refuse("The class needs a terminal. Connect with ssh -t.")
        else:
            terminal = describe(term, channel.get_environment())
            terminal = terminal.resized(*channel.get_terminal_size()[:2])
            if student := room.join(code, channel.get_extra_info("username"), terminal, self):
                self._connection = student.connection
                room.pending.remove(self._client)

    async def _send_run(self, student: Student | None) -> None:
        if student is None:
            return self._refuse("To download your run, give your personal code as the password.")
        if self._channel.get_terminal_type() is not None:
            return self._refuse("A terminal would damage the file. Connect with ssh -T.")
        if not (run := await student.copy.saved_run()):
            return self._refuse("You have no run to download. Take a copy of the stage first.")
        self.write(run)
        self._channel.exit(0)  # it stays pending, so a client that does not read is dropped

    def _refuse(self, reason: str) -> None:
        with contextlib.suppress(OSError):  # the channel closed a moment ago
            self._channel.write_stderr(f"{reason}\r\n".encode())
        self._exit(1)

    def _exit(self, status: int) -> None:
        self._channel.exit(status)
        self._client.part()

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        if self._connection:
            self._connection.receive(data)

    def eof_received(self) -> bool:
        return True  # a student with no more keys to send may go on watching

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._connection:
            self._connection.resize(width, height)

    def pause_writing(self) -> None:
        if self._connection:
            self._connection.set_stalled(True)

    def resume_writing(self) -> None:
        if self._connection:
            self._connection.set_stalled(False)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._connection:
            self._connection.lost()
        self._client.part()

    def write(self, data: bytes) -> None:
        with contextlib.suppress(OSError):  # the channel closed a moment ago
            self._channel.write(data)

    def show_controls(self, controls: Controls) -> None:
        """A terminal gets them drawn."""

    def _download_command(self) -> str:
        return f"{self._client.invitation.command} {DOWNLOAD} > {RUN_FILE}"

    def hand_over(self, run: bytes, code: str) -> str:
        return f"In another terminal, with {code} as the password, run: {self._download_command()}"

    def hang_up(self, farewell: Farewell, *, code: str = "", run: bytes = b"") -> None:
        lines = [farewell.value]
        if code:
            lines += [
                f"Your copy is parked until the class ends. Your personal code is {code}.",
                "Give it as the password to get your copy back, or to take it home with:",
                f"  {self._download_command()}",
            ]
        self.write("".join(f"{line}\r\n" for line in lines).encode())
        self._exit(farewell.status)


@contextlib.asynccontextmanager
async def ssh_server(
    room: Room, listener: socket.socket, key: asyncssh.SSHKey, invitation: Invitation
) -> AsyncIterator[None]:
    clients: set[Client] = set()
    server = await asyncssh.listen(
        sock=listener,
        backlog=1024,
        server_factory=lambda: Client(room, invitation, clients),
        server_host_keys=[key],
        server_version="tdtui",
        kex_algs="-diffie-hellman-*,rsa*",  # slow enough for a stranger to hold up the class
        encryption_algs=CIPHERS,
        compression_algs=["none"],
        public_key_auth=False,
        kbdint_auth=False,
        gss_host=None,
        max_auth_tries=3,
        max_startups=None,  # pending connections are capped without turning a class away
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
        if closing := [asyncio.create_task(each.ssh.wait_closed()) for each in clients]:
            await asyncio.wait(closing, timeout=PARTING_SECONDS)
        for client in list(clients):
            client.ssh.abort()
