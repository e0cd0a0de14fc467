"""Where a result is to be written. Its suffix says in what form."""

import os
from collections.abc import Sequence
from pathlib import Path

from tdsim.errors import InputError, quoted
from tdsim.extras import require_extra
from tdsim.pictures.drawing import IMAGE_FORMATS


def listed(formats: Sequence[str]) -> str:
    return ", ".join(f".{form}" for form in formats[:-1]) + f" or .{formats[-1]}"


def format_of(path: Path, formats: Sequence[str], asker: str = "--out") -> str:
    if (form := path.suffix.lower()[1:]) not in formats:
        raise InputError(
            f"{asker} needs a name that ends in {listed(formats)}, not {quoted(path.name)}."
        )
    if form in (*IMAGE_FORMATS, "gif"):
        require_extra("plot", "A picture")
    return form


def check_destination(path: Path | None, formats: Sequence[str], *, overwrite: bool) -> str:
    """The format, if there is a path. Whatever would stop the writing is raised before the work."""
    if path is None:
        if overwrite:
            raise InputError("--force applies only to --out.")
        return ""
    form = format_of(path, formats)
    if path.is_dir():
        raise InputError(f"{path} is a folder.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} exists already. Add --force to replace it.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"There is no permission to write {path}.")
    return form
