"""Disjoint sets for kernels: ``parents`` is an unsigned array in which a root is its own parent."""

import numpy as np

from topotrial.topology.compiling import kernel


@kernel
def find(parents: np.ndarray, node: int) -> int:
    """The root of a node's set. Halves the path on the way."""
    at = np.uint32(node)
    while parents[at] != at:
        parents[at] = parents[parents[at]]
        at = parents[at]
    return int(at)


@kernel
def union(parents: np.ndarray, one: int, other: int) -> None:
    """Join two nodes' sets under the lower root."""
    one, other = find(parents, one), find(parents, other)
    parents[max(one, other)] = min(one, other)
