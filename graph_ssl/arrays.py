"""The array types of the package, and the checks that turn a caller's input into them."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Graph: TypeAlias = sparse.csr_array
Matrix: TypeAlias = Any  # whatever NumPy reads as an array, or a SciPy sparse matrix


def as_features(X: Matrix) -> Matrix:
    """Return X as finite n x d floats, dense or CSR. Float32 stays float32 and is not copied."""
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"X must be n x d, with at least one point and one feature; got shape {X.shape}")
    if X.dtype.kind not in "biuf":
        raise ValueError(f"X must hold real numbers; got dtype {X.dtype}")
    X = X.astype(np.float32 if X.dtype in (np.float16, np.float32) else np.float64, copy=False)
    check_finite(X.data if sparse.issparse(X) else X, "X")
    return X


def as_graph(W: Matrix, name: str = "W") -> Graph:
    """Return W as a symmetric, non-negative float64 CSR array without stored zeros."""
    W = sparse.csr_array(W, dtype=np.float64, copy=True)
    if W.ndim != 2 or W.shape[0] != W.shape[1]:
        raise ValueError(f"{name} must be a square matrix; got shape {W.shape}")
    W.sum_duplicates()
    W.eliminate_zeros()
    check_finite(W.data, name)
    if (W.data < 0).any():
        raise ValueError(f"{name} has negative weights")
    mirror = W.tocsc()  # the CSC arrays of W are the CSR arrays of its transpose
    if not np.array_equal(W.indices, mirror.indices) or (abs(W.data - mirror.data) > 1e-5 * W.data).any():
        raise ValueError(f"{name} must be symmetric; {name}.maximum({name}.T) makes it so")
    return W


def as_scores(Y: Matrix, n: int) -> Array:
    """Return a finite float64 copy of Y, which has one row (or one number) for each of n nodes."""
    Y = np.array(Y.toarray() if sparse.issparse(Y) else Y, dtype=np.float64)
    if Y.ndim not in (1, 2) or len(Y) != n:
        raise ValueError(f"Y must have one row for each of the graph's {n} nodes; got shape {Y.shape}")
    check_finite(Y, "Y")
    return Y


def as_labels(Y: Matrix, n: int) -> Array:
    """Return a float64 copy of the n x c labels Y: non-negative, with a zero row where unlabelled."""
    Y = as_scores(Y, n)
    if Y.ndim != 2:
        raise ValueError(f"Y must be n x c, one column a class; got shape {Y.shape}")
    if (Y < 0).any():
        raise ValueError("Y has negative entries; an unlabelled node is a row of zeros")
    if not Y.any():
        raise ValueError("Y has no labelled node")
    return Y


def is_labelled(Y: Array) -> Array:
    """Which rows of an n x c label matrix carry a label."""
    return np.count_nonzero(Y, axis=1) > 0


def check_finite(values: Array, name: str) -> None:
    # Both extremes pass NaN on, and unlike isfinite they need no second array of that size.
    if not (np.isfinite(values.min(initial=0)) and np.isfinite(values.max(initial=0))):
        raise ValueError(f"{name} contains NaN or infinity")


def check_count(value: object, name: str, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be an integer of at least {least}; got {value!r}")


def check_choice(value: object, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def row_blocks(n: int, row_size: int, block_size: int = 1 << 22) -> Iterator[slice]:
    """Split n rows of `row_size` numbers into slices of about `block_size` numbers, to bound memory."""
    step = max(1, block_size // max(1, row_size))
    return (slice(start, min(start + step, n)) for start in range(0, n, step))


def edge_rows(graph: Graph) -> Array:
    """The row of each stored entry, to go with `graph.indices` and `graph.data`."""
    return np.repeat(np.arange(graph.shape[0], dtype=graph.indices.dtype), np.diff(graph.indptr))


def divide(numerator: Array | float, denominator: Array) -> Array:
    """Divide, with zero wherever the denominator is zero."""
    return numerator / np.where(denominator == 0, np.inf, denominator)
