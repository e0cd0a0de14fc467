"""The server's SSH identity. It is made once, so that students are asked to trust it once."""

import contextlib
import os
import tempfile
from pathlib import Path

import asyncssh
import platformdirs

from tdsim.errors import InputError

LARGEST_KEY = 2**16


def default_path() -> Path:
    return platformdirs.user_config_path("tdtui") / "host_key"


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as file:  # private from its first byte
        file.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
        file.flush()
        with contextlib.suppress(FileExistsError):  # another server was quicker
            os.link(file.name, path)


def load_host_key(path: Path) -> asyncssh.SSHKey:
    try:
        if not os.path.lexists(path):
            _create(path)
        if not path.is_file():
            raise InputError(f"The host key {path} is not a file.")
        if path.stat().st_mode & 0o077:
            raise InputError(f"Others can read the host key. Make it private: chmod 600 {path}")
        with path.open("rb") as file:
            content = file.read(LARGEST_KEY)
    except OSError as error:
        raise InputError(
            f"Cannot use the host key {path}: {error.strerror}. Name another with --host-key."
        ) from None
    try:
        return asyncssh.import_private_key(content)
    except ValueError:
        raise InputError(
            f"{path} is not an SSH private key without a passphrase. Name another with --host-key."
        ) from None
