"""pandas is optional and slow to import, so it waits until a frame is asked for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tdsim.extras import require_extra

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(columns: Mapping[str, Any]) -> "DataFrame":
    require_extra("frames", "to_frame()")
    from pandas import DataFrame

    return DataFrame(dict(columns))
