"""The sizes at which the stage is drawn. Each costs time, so a large class shares a few."""

from functools import lru_cache

Size = tuple[int, int]

# Beyond MANY_SIZES, watchers get common sizes, until there are only FEW_SIZES again.
FEW_SIZES, MANY_SIZES = 6, 10
COMMON_SIZES = (
    (40, 24), (40, 36), (52, 26), (52, 33), (52, 44),  # phones, upright
    (60, 18), (96, 20),  # and sideways
    (80, 24), (80, 48), (100, 30), (120, 30), (120, 40), (160, 48), (200, 50),
)  # fmt: skip


@lru_cache(maxsize=4096)
def common_size(width: int, height: int) -> Size:
    """The largest that fits. A window too small for any is cheap, so it is only rounded down."""
    fitting = [size for size in COMMON_SIZES if size[0] <= width and size[1] <= height]
    if width >= 80 and height >= 24:  # it must not get the layout of a phone
        fitting = [size for size in fitting if size[0] >= 80 and size[1] >= 24]
    rounded = (width - width % 8 or width, height - height % 6 or height)
    return max(fitting, key=lambda size: size[0] * size[1], default=rounded)
