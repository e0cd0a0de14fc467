"""The way in to every picture. matplotlib is optional and slow to import, so it waits till here."""

import io
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tdsim.extras import require_extra
from tdsim.pictures.panels import Chart
from tdsim.pictures.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

IMAGE_FORMATS = ("png", "svg", "pdf")


def _painter(subject: ValueTable | Chart) -> Any:
    from tdsim.pictures import charts, worlds

    return charts if isinstance(subject, Chart) else worlds


def plot(subject: ValueTable | Chart, axes: "Axes | None") -> "Axes":
    """Draw in these axes, or else in a new figure that pyplot knows of."""
    require_extra("plot", "plot()")
    painter = _painter(subject)
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(figsize=painter.size(subject), layout="constrained")[1]
    painter.draw(axes, subject)
    return axes


def image(subject: ValueTable | Chart, form: str, dpi: int = 200) -> bytes:
    """The contents of a file in one of the `IMAGE_FORMATS`."""
    require_extra("plot", "A picture")
    from matplotlib import rc_context

    file = io.BytesIO()
    # Journals refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "tdtui"}):
        _painter(subject).figure_of(subject).savefig(
            file, format=form, dpi=dpi, facecolor="white", bbox_inches="tight", pad_inches=0.15
        )
    return file.getvalue()


def film(tables: Sequence[ValueTable], progress: Callable[[float], None]) -> bytes:
    """A GIF with a frame for each."""
    require_extra("plot", "A picture")
    from tdsim.pictures import worlds

    return worlds.film(tables, progress)


def for_notebook(table: Callable[[], ValueTable]) -> bytes | None:
    """A PNG. Without matplotlib there is none, and a notebook shows text."""
    return image(table(), "png", dpi=80) if find_spec("matplotlib") else None
