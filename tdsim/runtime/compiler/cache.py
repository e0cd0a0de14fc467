"""Machine code on disk. A file is named after the very instructions in it, so it is never stale."""

import hashlib
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

MOST_FILES = 256  # of about 10 kB each; the least recently used go first
SUFFIX = ".kernel"


def cache_folder() -> Path:
    return Path(os.environ.get("TDSIM_CACHE") or platformdirs.user_cache_dir("tdtui"))


def kept(origin: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives for this origin. A cache that cannot be used only costs time."""
    path = cache_folder() / (hashlib.sha256(origin.encode()).hexdigest()[:32] + SUFFIX)
    with suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            with suppress(OSError):
                os.utime(path)
            return content[32:]
    code = make()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = path.with_name(secrets.token_hex(8) + SUFFIX)
        partial.write_bytes(hashlib.sha256(code).digest() + code)
        partial.replace(path)
        files = sorted(path.parent.glob("?" * 16 + "*" + SUFFIX), key=os.path.getmtime)
        for old in files[:-MOST_FILES]:
            old.unlink()
    return code
