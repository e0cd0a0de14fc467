"""Optional packages, and the command that adds one to this installation of tdtui."""

import importlib.util
import json
import os
import re
import shlex
import sys
from pathlib import Path

from tdsim.errors import InputError

EXTRAS = {  # as in pyproject.toml
    "frames": ("pandas>=2.2.2",),
    "gym": ("gymnasium>=1.0",),
    "plot": ("matplotlib>=3.8",),
    "web": ("aiohttp>=3.9", "segno>=1.5"),
}


def require_extra(extra: str, needed_by: str) -> None:
    """Unless the extra is installed, raise an InputError that says how to install it."""
    if missing := _missing(extra):
        raise InputError(
            f"{needed_by} needs {' and '.join(missing)}, from the extra [{extra}]. {_advice(extra)}"
        )


def _missing(extra: str) -> list[str]:
    packages = (re.split("[<>=]", requirement)[0] for requirement in EXTRAS[extra])
    return [name for name in packages if not importlib.util.find_spec(name.replace("-", "_"))]


def _advice(extra: str) -> str:
    """Each installer leaves its own mark on the environment that it makes."""
    home = Path(sys.prefix)
    # Installing afresh drops any extra that is not named again.
    extras = ",".join(name for name in EXTRAS if name == extra or not _missing(name))
    afresh = f"tdtui[{extras}] @ {_source()}"
    by_pipx = (home / "pipx_metadata.json").exists()
    if (home / "uv-receipt.toml").exists():
        return f"Install it with: {_command('uv', 'tool', 'install', afresh)}"
    if by_pipx and home.parent.name == "venvs":
        return f"Install it with: {_command('pipx', 'inject', home.name, *EXTRAS[extra])}"
    if by_pipx:
        return f"Start tdtui as: {_command('pipx', 'run', '--spec', afresh, 'tdtui')}"
    if home.resolve().parent.name.startswith("archive-v"):
        return f"Start tdtui as: {_command('uvx', '--from', afresh, 'tdtui')}"
    pip = [sys.executable, "-m", "pip", "install"]
    if not importlib.util.find_spec("pip"):  # an environment made by uv has none
        pip = ["uv", "pip", "install", "--python", sys.executable]
    return f"Install it with: {_command(*pip, *EXTRAS[extra])}"


def _source() -> str:
    """Where tdtui was installed from. It is not on PyPI, so its name alone would not find it."""
    from importlib.metadata import distributions

    records = (found.read_text("direct_url.json") for found in distributions(name="tdtui"))
    origin = json.loads(next(filter(None, records), '{"url": "."}'))
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs.get('requested_revision', vcs['commit_id'])}"
    return str(origin["url"])


def _command(*words: str) -> str:
    if os.name != "nt":
        return shlex.join(words)
    return " ".join(f'"{word}"' if re.search(r"[\s<>,&]", word) else word for word in words)
