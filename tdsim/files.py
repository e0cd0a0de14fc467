"""Writing a file so that it is never half written, and never replaces one unasked."""

import os
from pathlib import Path

from tdsim.errors import InputError


def write_file(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{path} exists already.")
    try:
        target = path.resolve()
        partial = target.with_name(f".{os.urandom(6).hex()}.part")
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from None
