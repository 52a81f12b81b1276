"""Array types, and the decorator for compiled kernels."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy import sparse

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache the result on disk, and release the GIL while it runs."""
    return cast(Function, numba.njit(cache=True, nogil=True)(function))


def offsets(groups: Ints, count: int) -> Ints:
    """Where each of `count` groups starts in the sorted `groups`, and where the last ends."""
    return np.searchsorted(groups, np.arange(count + 1))


def arrays_of(
    matrix: sparse.csr_array, values: type[np.floating[Any]] = np.float32
) -> tuple[Ints, Ints, Floats]:
    """Row starts, columns and values, in the types that the kernels are compiled for."""
    return (
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(values, copy=False),
    )
