"""A sparse matrix that needs SciPy only when it is large."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from tdsim.model.world import FloatArray, IntArray

SMALL = 400  # states; up to here a dense matrix is solved in milliseconds
FEW_ENTRIES = 30_000
HUB = 50  # entries in a column; elimination leaves such a state to the last
KRYLOV_STEPS = 500

Solver = Callable[[FloatArray], FloatArray]


@dataclass(frozen=True, eq=False)
class Matrix:
    """Row i is entries `starts[i]` up to `starts[i + 1]`, of which there is at least one.

    A column is a state. Entries may be 0, and several may share a place.
    """

    starts: IntArray
    columns: IntArray
    values: FloatArray
    states: int

    @property
    def small(self) -> bool:
        return self.states <= SMALL and len(self.values) <= FEW_ENTRIES

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> IntArray:
        return np.diff(self.starts)

    @cached_property
    def rows(self) -> IntArray:
        """The row of each entry."""
        return np.repeat(np.arange(self.height), self.lengths)

    @cached_property
    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.values, self.columns, self.starts), (self.height, self.states))

    def dense(self) -> FloatArray:
        places, shape = self.rows * self.states + self.columns, (self.height, self.states)
        return np.bincount(places, self.values, shape[0] * shape[1]).astype(float).reshape(shape)

    def __matmul__(self, vector: FloatArray) -> FloatArray:
        if self.small:
            return np.add.reduceat(self.values * vector[self.columns], self.starts[:-1])
        return np.asarray(self.sparse @ vector)

    def with_values(self, values: FloatArray) -> "Matrix":
        return Matrix(self.starts, self.columns, values, self.states)

    def row_sums(self, entries: FloatArray) -> FloatArray:
        """The sum in each row of one number for each entry."""
        return self.with_values(entries) @ np.ones(self.states)

    def merged(self, count: int) -> "Matrix":
        """Every `count` rows as one."""
        return Matrix(self.starts[::count].copy(), self.columns, self.values, self.states)

    def take(self, rows: IntArray) -> "Matrix":
        if not self.small:
            part = self.sparse[rows]
            taken = Matrix(part.indptr, part.indices, part.data, self.states)
            vars(taken)["sparse"] = part
            return taken
        lengths = self.lengths[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return Matrix(starts, self.columns[entries], self.values[entries], self.states)


def row_max(table: FloatArray) -> FloatArray:
    """`table.max(axis=1)`, which is slow when rows are short."""
    return np.asarray(reduce(np.maximum, table.T) if table.shape[1] < 12 else table.max(axis=1))


def solver(moves: Matrix, leak: FloatArray) -> Solver:
    """Solves x = b + moves @ x, where `leak` is 1 less each row's sum.

    The answer may need refining, and is NaN if the system is singular.
    """
    away = moves.with_values(np.where(moves.columns == moves.rows, 0.0, moves.values))
    diagonal = leak + away.row_sums(away.values)  # 1 − p would lose the digits of a small leak
    if moves.states <= SMALL:
        try:
            inverse = np.linalg.inv(np.diag(diagonal) - away.dense())
        except np.linalg.LinAlgError:
            return _singular
        return lambda b: inverse @ b
    system = _system(diagonal, away)
    return _factorised(system) if _stays_sparse(system) else _iterative(system, diagonal, away)


def _singular(b: FloatArray) -> FloatArray:
    return np.full_like(b, np.nan)


def _system(diagonal: FloatArray, away: Matrix) -> Any:
    from scipy.sparse import diags_array

    system = (diags_array(diagonal) - away.sparse).tocsc()
    system.indices, system.indptr = system.indices.astype(np.int32), system.indptr.astype(np.int32)
    return system


def _stays_sparse(system: Any) -> bool:
    """Whether the states lie as in a grid or a line, so that elimination adds few entries."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    ordinary = np.flatnonzero(np.diff(system.indptr) <= HUB)
    if len(ordinary) < system.shape[0] - SMALL:
        return bool(system.nnz > system.shape[0] ** 2 / 10)  # there is little left to add
    links = system if len(ordinary) == system.shape[0] else system[:, ordinary][ordinary]
    widest, links = 5 * np.sqrt(len(ordinary)), links.tocoo()
    if abs(links.row - links.col).max(initial=0) <= widest:
        return True
    place = np.argsort(reverse_cuthill_mckee(links.tocsr()))
    return bool(abs(place[links.row] - place[links.col]).max() <= widest)


def _factorised(system: Any) -> Solver:
    from scipy.sparse.linalg import splu

    # Minimum degree leaves half the entries, but takes quadratic time over a hub.
    hubs = max(np.diff(system.indptr).max(), np.bincount(system.indices).max()) > HUB
    order = "COLAMD" if hubs else "MMD_AT_PLUS_A"
    try:
        # Without pivoting, even tiny values keep their digits. A grid has no dense blocks.
        factors = splu(system, order, 0, relax=1, panel_size=4, options={"SymmetricMode": not hubs})
    except RuntimeError:
        return _singular
    return lambda b: np.asarray(factors.solve(b))


def _iterative(system: Any, diagonal: FloatArray, away: Matrix) -> Solver:
    """BiCGSTAB, helped by the exact solution for each state's likely move, if it has one."""
    from scipy.sparse.linalg import LinearOperator, bicgstab

    likely = away.values > 0.6 * diagonal[away.rows]
    rough = _factorised(_system(diagonal, away.with_values(away.values * likely)))
    if not away.values[~likely].any():
        return rough
    helper, exact = LinearOperator(system.shape, rough, dtype=float), None

    def solve(b: FloatArray) -> FloatArray:
        nonlocal exact
        if exact is None:
            unit = abs(b).max() or 1.0
            x, _ = bicgstab(
                system, b / unit, rough(b / unit), rtol=1e-9, maxiter=KRYLOV_STEPS, M=helper
            )
            if abs(system @ x - b / unit).max() < 1e-4:
                return np.asarray(x * unit)
            exact = _factorised(system)
        return exact(b)

    return solve
