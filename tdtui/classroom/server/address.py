"""Where the class listens, and what students must type to reach it."""

import contextlib
import errno
import fcntl
import ipaddress
import socket
import struct
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from tdsim.errors import InputError, quoted

SEND_BUFFER = 2**16  # small, so that a slow student loses frames instead of falling behind
SIOCGIFADDR = 0x8915


def listen(host: str, port: int, option: str) -> socket.socket:
    """`option` is the one that names the port."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(
            f"Cannot find the address {quoted(host)}. To let the room in, use --host 0.0.0.0."
        ) from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    try:
        listener = socket.create_server(
            address, family=family, backlog=1024, dualstack_ipv6=address[0] == "::"
        )
    except (OSError, ValueError) as error:
        reasons = {
            errno.EADDRINUSE: f"Port {port} is in use. Choose another with {option}.",
            errno.EACCES: f"Port {port} needs privileges. Choose one above 1023 with {option}.",
            errno.EADDRNOTAVAIL: f"{host} is not an address of this computer. Try --host 0.0.0.0.",
        }
        reason = reasons.get(getattr(error, "errno", 0), f"Cannot listen on {host}: {error}.")
        raise InputError(reason) from None
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
    return listener


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def _own_address() -> str:
    """A laptop's name means nothing to the room, so an address is better where one is known."""
    with contextlib.suppress(OSError, StopIteration), socket.socket() as handle:
        routes = (line.split() for line in Path("/proc/net/route").read_text().splitlines())
        interface = next(route[0] for route in routes if route[1] == "00000000")
        answer = fcntl.ioctl(handle, SIOCGIFADDR, struct.pack("256s", interface.encode()))
        return socket.inet_ntoa(answer[20:24])
    with contextlib.suppress(OSError):
        if not is_loopback(address := socket.gethostbyname(socket.gethostname())):
            return address
    return socket.gethostname()


def name_for_students(host: str, bound: str) -> str:
    if bound == "127.0.0.1":
        return "localhost"
    return _own_address() if ipaddress.ip_address(bound).is_unspecified else host


def web_address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


@dataclass(frozen=True)
class Invitation:
    host: str
    port: int
    code: str
    fingerprint: str
    loopback: bool
    url: str = ""  # for browsers, if they can join

    @property
    def command(self) -> str:
        return f"ssh {f'-p {self.port} ' * (self.port != 22)}yourname@{self.host}"

    @property
    def link(self) -> str:
        """The page, with the class code filled in. A browser sends no part after the # sign."""
        return f"{self.url}{'/' * (not urlsplit(self.url).path)}#{quote(self.code, safe='')}"

    @property
    def facts(self) -> list[tuple[str, str]]:
        browser = [("Browser", self.url)] if self.url else []
        return [
            ("Join", self.command), *browser, ("Code", self.code), ("Host key", self.fingerprint)
        ]  # fmt: skip

    @property
    def advice(self) -> str:
        if self.loopback:
            return "Only this computer can join. Add --host 0.0.0.0 to let the room in."
        return "Give the code when ssh asks for a password."
