"""Machine code on disk, made on demand by a child process.

Numba's own cache misses edits to functions in other files, and needs all of Numba to load. Here a
file is named after everything that it was made from, so it can never be stale.
"""

import hashlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import warnings
from functools import cache
from pathlib import Path

import platformdirs

from tdsim.compiled.machine import Kernel, fingerprint
from tdsim.compiled.shape import Shape

PACKAGE = Path(__file__).parent.parent
SOURCE_FOLDERS = ("kernel", "methods", "compiled")
MOST_COMPILERS = min(os.cpu_count() or 1, 4)


def source_digest(package: Path) -> str:
    digest = hashlib.sha256()
    for folder in SOURCE_FOLDERS:
        for path in sorted((package / folder).glob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _build() -> str:
    return source_digest(PACKAGE) + fingerprint()


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tdsim-", ignore_cleanup_errors=True)


def cache_folder() -> Path:
    folder = Path(os.environ.get("TDSIM_CACHE") or platformdirs.user_cache_dir("tdtui"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return Path(_scratch().name)
    return folder if os.access(folder, os.W_OK) else Path(_scratch().name)


def store(path: Path, code: bytes) -> None:
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(hashlib.sha256(code).digest() + code)
    partial.replace(path)


def _load(path: Path) -> Kernel | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, code = content[:32], content[32:]
    return Kernel(code) if hashlib.sha256(code).digest() == checksum else None


def _warn(cause: str) -> None:
    warnings.warn(f"Compiling failed, so runs will be slow: {cause}", stacklevel=3)


class KernelSource:
    """The machine code for one shape, whether it is on disk, being compiled or loaded."""

    def __init__(self, shape: Shape) -> None:
        name = hashlib.sha256(f"{_build()}{shape}".encode()).hexdigest()[:32]
        self._path = cache_folder() / f"{name}.kernel"
        self._lock = threading.Lock()
        self.kernel = _load(self._path)
        self._compiler: subprocess.Popen[bytes] | None = None
        self._queued = None if self.kernel else shape

    @property
    def compiling(self) -> bool:
        return bool(self._queued or self._compiler)

    @property
    def _uses_a_core(self) -> bool:
        return (compiler := self._compiler) is not None and compiler.poll() is None

    def _take_turn(self, *, urgent: bool) -> None:
        """A compiler takes a core and about 200 MB, and a sweep may want a dozen."""
        busy = sum(source._uses_a_core for source in list(_sources.values()))
        with self._lock:
            if self._queued and (urgent or busy < MOST_COMPILERS):
                try:
                    self._compiler = self._start_compiler(self._queued)
                except OSError as error:
                    _warn(str(error))
                finally:
                    self._queued = None

    def _start_compiler(self, shape: Shape) -> subprocess.Popen[bytes]:
        # It finishes even if we exit first, so that the next run finds the code ready.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as request:
            pickle.dump(shape, request)
            request.seek(0)
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "tdsim.compiled.compiler", self._path],
                stdin=request,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), *sys.path[1:]])},
                start_new_session=True,
            )

    def get(self, *, wait: bool) -> Kernel | None:
        """None while the code is being compiled, or if that failed."""
        if self._queued:
            self._take_turn(urgent=wait)
        if wait and (compiler := self._compiler):
            compiler.wait()
        with self._lock:
            if self._compiler and self._compiler.poll() is not None:
                self.kernel, self._compiler = _load(self._path), None
                with self._errors as errors:
                    errors.seek(0)
                    cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                if self.kernel is None:
                    _warn(cause)
            return self.kernel


_sources: dict[Shape, KernelSource] = {}
_sources_lock = threading.Lock()


def kernel_source(shape: Shape) -> KernelSource:
    with _sources_lock:
        if shape not in _sources:
            _sources[shape] = KernelSource(shape)
        return _sources[shape]
