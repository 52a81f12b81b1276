"""Small operations on sparse matrices that the methods share."""

import numpy as np
from scipy import sparse

from app.arrays import Floats, Ints, arrays_of, kernel

Matrix = sparse.csr_array
Arrays = tuple[Ints, Ints, Floats]


def tally(rows: Ints, columns: Ints, values: Floats | float, shape: tuple[int, int]) -> Matrix:
    """A matrix that sums `values` at (row, column). Negative rows and columns are left out."""
    kept = (rows >= 0) & (columns >= 0)
    data = np.broadcast_to(values, kept.shape)[kept].astype(np.float32)
    return Matrix((data, (rows[kept].astype(np.int32), columns[kept].astype(np.int32))), shape)


def with_values(matrix: Matrix, values: Floats | float) -> Matrix:
    """The same entries, holding other values."""
    data = np.full(matrix.nnz, values, np.float32)
    return Matrix((data, matrix.indices, matrix.indptr), matrix.shape)


def entry_rows(matrix: Matrix) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def row_sums(matrix: Matrix, values: Floats) -> Floats:
    """Each row's sum of `values`, which hold one number for each stored entry."""
    return np.bincount(entry_rows(matrix), values, matrix.shape[0]).astype(np.float64)


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row scaled to length one, so that products of rows are cosines."""
    lengths = np.sqrt(row_sums(matrix, matrix.data**2))
    return with_values(matrix, matrix.data / lengths[entry_rows(matrix)])


def strongest(matrix: Matrix, count: int) -> Matrix:
    """Each row's `count` largest entries."""
    kept = np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        kept[entries][np.argsort(-matrix.data[entries], kind="stable")[count:]] = False
    return tally(entry_rows(matrix)[kept], matrix.indices[kept], matrix.data[kept], matrix.shape)


def best(values: Floats, count: int) -> Ints:
    """Where the `count` largest positive values are, largest first, and then in order."""
    found = np.flatnonzero(values > 0)
    if len(found) > count > 0:
        positive = values[found]
        found = found[positive >= np.partition(positive, -count)[-count]]
    return found[np.argsort(-values[found], kind="stable")[:count]]


def combine(matrix: Matrix, rows: Ints, weights: Floats | float = 1.0) -> Floats:
    """The weighted sum of some rows."""
    return _combine(
        *arrays_of(matrix),
        rows.astype(np.int64),
        np.full(len(rows), weights, np.float32),
        matrix.shape[1],
    )


@kernel
def _combine(
    starts: Ints, columns: Ints, values: Floats, rows: Ints, weights: Floats, width: int
) -> Floats:
    total = np.zeros(width, np.float32)
    for n, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            total[columns[entry]] += weights[n] * values[entry]
    return total
