"""The learning curve of one run, in memory that does not grow with its length.

Each of the first 256 episodes has a bucket to itself. After that, buckets widen so that there are
128 for every doubling. The RMS error is measured in the last episode of each.
"""

from typing import NamedTuple

import numpy as np

from tdsim.kernel.score import COLUMNS, CUT_OFF, RMSE
from tdsim.model.world import FloatArray, IntArray
from tdsim.records import Episode, Episodes

EDGES = np.concatenate([np.arange(256), *(np.arange(128, 256) << k for k in range(1, 50))])


class Mark(NamedTuple):
    """With the finished buckets, which never change, this is the whole curve."""

    episodes: int
    partial: FloatArray  # sums over the unfinished bucket
    last: Episode | None


class Points(NamedTuple):
    last_episode: IntArray  # of each bucket
    sizes: IntArray
    means: FloatArray  # [bucket, column], with the columns of `tdsim.kernel.score`
    last: Episode | None
    cut_off: int


START = Mark(0, np.zeros(COLUMNS), None)


class Curve:
    def __init__(self) -> None:
        self.sums = np.zeros((len(EDGES), COLUMNS))
        self.mark = START

    @property
    def finished_buckets(self) -> int:
        return int(np.searchsorted(EDGES, self.mark.episodes, side="right")) - 1

    def add(self, episodes: Episodes) -> None:
        if not len(episodes):
            return
        seen, first = self.mark.episodes, self.finished_buckets
        total = seen + len(episodes)
        ends = EDGES[first + 1 : np.searchsorted(EDGES, total, side="right")] - seen
        sums = np.add.reduceat(episodes.rows, np.append(0, ends[ends < len(episodes)]))
        sums[0] += self.mark.partial
        sums[: len(ends), RMSE] = episodes.rmse[ends - 1]
        self.sums[first : first + len(ends)] = sums[: len(ends)]
        partial = sums[-1] if len(sums) > len(ends) else START.partial
        self.mark = Mark(total, partial, episodes[-1])

    def points(self) -> Points:
        count = self.finished_buckets
        sums, sizes = self.sums[:count], np.diff(EDGES[: count + 1])
        means = sums / sizes[:, None]
        means[:, RMSE] = sums[:, RMSE]
        cut_off = int(sums[:, CUT_OFF].sum() + self.mark.partial[CUT_OFF])
        return Points(EDGES[1 : count + 1], sizes, means, self.mark.last, cut_off)
