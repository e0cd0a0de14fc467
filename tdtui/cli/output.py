"""Text tables on stdout, and a progress bar on stderr."""

import io
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tdsim.files import write_file
from tdsim.settings.values import Settings
from tdtui.export.tables import write_csv
from tdtui.terminal.symbols import plural
from tdtui.terminal.tables import Row, table_lines

QUIET_SECONDS = 0.4  # work shorter than this gets no bar


def print_json(data: object) -> None:
    print(json.dumps(data, allow_nan=False))


def print_csv(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # data, so no stand-ins
    write_csv(sys.stdout, header, rows)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def print_table(rows: Iterable[Row], align: str, widths: Sequence[int] = ()) -> None:
    print_lines(table_lines(rows, align, widths))


def write_out(path: Path, content: bytes, overwrite: bool) -> None:
    write_file(path, content, overwrite=overwrite)
    print(f"Wrote {path}", file=sys.stderr)


def cut_off_note(episodes: int, settings: Settings) -> str:
    where = f"after {settings.max_steps:,} steps (--max-steps)"
    where = where if settings.experience is None else "in the given steps, without terminating"
    return f"{plural(episodes, 'episode')} cut off {where}."


@contextmanager
def progress_bar(label: str, *, wanted: bool = True) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the fraction done."""
    due = time.monotonic() + QUIET_SECONDS
    show: list[Callable[[float], None]] = []

    def report(fraction: float) -> None:
        if not show and wanted and time.monotonic() > due and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            task = stack.enter_context(bar).add_task(label, total=1)
            show.append(lambda done: bar.update(task, completed=done))
        if show:
            show[0](fraction)

    with ExitStack() as stack:
        yield report
