"""A setting whose value is a table: given steps, a policy for each state, or initial values."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any, Self

from numpy.typing import NDArray

from tdsim.errors import InputError, quoted


class Data(str):
    """As text it is the name of its source. The arrays travel with it, also into saved runs.

    They may have come from a saved file, so a setting's reader checks them as it would a user's.
    """

    arrays: Mapping[str, NDArray[Any]]
    _digest: bytes

    def __new__(cls, source: str, arrays: Mapping[str, NDArray[Any]]) -> Self:
        import hashlib  # not at the top, where every start would wait for OpenSSL

        data, digest = super().__new__(cls, source), hashlib.sha256()
        for name, array in sorted(arrays.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(array.tobytes())
        data.arrays, data._digest = arrays, digest.digest()
        return data

    def __getnewargs__(self) -> tuple[str, Mapping[str, NDArray[Any]]]:  # type: ignore[override]
        return self[:], self.arrays

    def __str__(self) -> str:
        return self

    @property
    def short(self) -> str:
        """Its file's name alone. The folder is not for a class to see."""
        return PureWindowsPath(self[:]).name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Data) and other._digest == self._digest

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._digest)


def looks_like_a_path(text: str) -> bool:
    """Whether one line of text has a suffix or a folder. It does not look at any file."""
    return "\n" not in text and bool(re.search(r"\.[A-Za-z]{2}\w*$|^[.~]*[/\\]|[^\W\d][/\\]", text))


def not_from_here(label: str, text: object) -> InputError:
    """For a file's name that came from a guest, or from inside another file."""
    return InputError(f"{label} cannot be read from a file here, so not from {quoted(text)}.")
