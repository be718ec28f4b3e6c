"""Matchings between the barcode of a prediction and that of a mask.

Every bar of a mask runs from 1 to 0, so a matching need only say which predicted bars have a partner.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from topotrial.topology.checks import as_mask_like, as_masks
from topotrial.topology.compiling import kernel
from topotrial.topology.persistence import HIGHEST, Filtration, as_levels
from topotrial.topology.regions import components

#: The level of the truth's foreground in the comparison image: above every predicted level.
_CERTAIN = 2 * HIGHEST


class Matching(NamedTuple):
    """The finite bars of a prediction, of both dimensions, and what became of them."""

    pixels: np.ndarray  #: bars×2: the flat indices of the pixels at which each is born and dies
    matched: np.ndarray  #: whether each has a partner in the truth
    missed: int  #: how many bars of the truth have no partner
    peak: int  #: the flat index of the highest pixel, where the bar that never dies is born


#: From levels, truth, connectivity and dimension to `pixels`, `matched` and the number of true bars.
_Matcher = Callable[[np.ndarray, np.ndarray, int, int], tuple[np.ndarray, np.ndarray, int]]


def wasserstein_matching(
    margin: np.ndarray, truth: np.ndarray, connectivity: int = 8, relative: bool = True
) -> Matching:
    """The matching of least squared distance between the diagrams of sigmoid(margin) and of the truth.

    It looks at the bars' ends only, wherever in the image they lie (Hu et al., NeurIPS 2019).

    Parameters
    ----------
    margin, truth
        H×W logits of the foreground, and the H×W mask.
    connectivity
        Of the foreground, 4 or 8.
    relative
        Frame each image with its own maximum, so that regions cut by the image's edge count as holes.

    Examples
    --------
    >>> margin, truth = np.array([[5, -5, 4, -6, -7]]), np.array([[1, 0, 0, 0, 1]])
    >>> found = wasserstein_matching(margin, truth, relative=False)
    >>> found.pixels.tolist(), found.matched.tolist(), found.missed
    ([[2, 1]], [True], 0)
    """
    return _match(_match_by_distance, margin, truth, connectivity, relative)


def betti_matching(
    margin: np.ndarray, truth: np.ndarray, connectivity: int = 8, relative: bool = True
) -> Matching:
    """The matching that the union of the prediction and the truth induces (Stucki et al., ICML 2023).

    Two bars are partners if they become the same bar of the union, so they must lie in the same place.
    Ties are broken as in the authors' C++ code. The parameters are those of :func:`wasserstein_matching`.

    Examples
    --------
    >>> margin, truth = np.array([[5, -5, 4, -6, -7]]), np.array([[1, 0, 0, 0, 1]])
    >>> found = betti_matching(margin, truth, relative=False)
    >>> found.pixels.tolist(), found.matched.tolist(), found.missed
    ([[2, 1]], [False], 1)
    """
    return _match(_match_in_union, margin, truth, connectivity, relative)


def betti_matching_error(prediction: np.ndarray, truth: np.ndarray) -> int:
    """Count the components and holes of two masks that Betti matching leaves without a partner.

    The foreground is 8-connected. Each mask is framed with its own maximum, so regions cut by the image's
    edge count as holes, and an empty mask has no feature at all. Ties are broken as in the Python code of
    Stucki et al. (ICML 2023), under which the matching needs only labelling: a component of the union pairs
    one component of each mask, and two holes are partners if the last pixel that each shares with the other
    mask's background is the same.

    Examples
    --------
    >>> left, right = np.zeros((2, 3, 7), bool)
    >>> left[1, 1] = right[1, 5] = True
    >>> betti_matching_error(left, left), betti_matching_error(left, right)
    (0, 2)
    """
    prediction, truth = as_masks(prediction, truth)
    masks = [_framed(mask) for mask in (prediction, truth) if mask.any()]
    bars = sum(components(mask, 8)[1] - 1 for mask in masks)
    if len(masks) < 2:
        return bars + sum(components(~mask, 4)[1] for mask in masks)
    union = masks[0] | masks[1]
    # The frame's component never dies, so it is no bar.
    matched = _count_shared(*components(union, 8), *masks) - 1
    holes, true_holes = (_last_pixels(*components(~mask, 4), union) for mask in masks)
    matched += int(np.count_nonzero(np.intersect1d(holes, true_holes)))
    return bars + holes.size + true_holes.size - 2 * matched


def _framed(image: np.ndarray) -> np.ndarray:
    framed = np.full(np.add(image.shape, 2), image.max(), image.dtype)
    framed[1:-1, 1:-1] = image
    return framed


def _match(
    matcher: _Matcher, margin: np.ndarray, truth: np.ndarray, connectivity: int, relative: bool
) -> Matching:
    levels = as_levels(margin)
    truth = as_mask_like(truth, levels)
    height, width = levels.shape
    peak = int(levels.argmax())
    if relative:
        levels, truth = _framed(levels), _framed(truth)
    found, flags, counts = zip(
        *(matcher(levels, truth, connectivity, dimension) for dimension in (0, 1)), strict=True
    )
    pixels, matched = np.concatenate(found), np.concatenate(flags)
    if relative:
        rows, columns = np.divmod(pixels, width + 2)
        inside = (rows > 0) & (rows <= height) & (columns > 0) & (columns <= width)
        pixels = np.where(inside, (rows - 1) * width + columns - 1, peak)
    return Matching(pixels, matched, int(sum(counts) - np.count_nonzero(matched)), peak)


def _match_by_distance(
    levels: np.ndarray, truth: np.ndarray, connectivity: int, dimension: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """All true bars are alike, so they go to the predicted bars that gain most by having a partner."""
    filtration = Filtration(levels, connectivity, dimension)
    pixels = filtration.pixels(filtration.bars())
    if dimension == 0:
        wanted = max(components(truth, connectivity)[1] - 1, 0)
    else:
        wanted = components(np.pad(~truth, 1, constant_values=True), 12 - connectivity)[1] - 1
    birth, death = 0.5 + 0.5 * np.tanh(0.5 * levels.take(pixels.T).astype(np.float64))
    gains = 0.5 * (birth - death) ** 2 + 0.5 - (1 - birth) ** 2 - death**2
    gainers = np.flatnonzero(gains > 0)
    matched = np.zeros(len(pixels), bool)
    matched[gainers[np.argsort(-gains[gainers], kind="stable")[:wanted]]] = True
    return pixels, matched, wanted


def _match_in_union(
    levels: np.ndarray, truth: np.ndarray, connectivity: int, dimension: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Follow each true bar into the union, and from there back to a predicted bar.

    The truth needs no sweep of its own: its bars are those of the union that are born on its foreground.
    """
    predicted = Filtration(levels, connectivity, dimension)
    union = Filtration(np.where(truth, _CERTAIN, levels), connectivity, dimension)
    bars, true = predicted.bars(), union.bars()
    if dimension == 0:
        true = true.where(union.nodes[true.nodes] == _CERTAIN)
        image = union.sweep(ages=predicted)
        matched = np.isin(
            bars.nodes, image.nodes[np.isin(image.edges, true.edges, kind="table")], kind="table"
        )
    else:
        true = true.where(union.edge_levels(true.edges) == -_CERTAIN)
        image = predicted.sweep(ages=union)
        matched = np.isin(
            bars.edges, image.edges[np.isin(image.nodes, true.nodes, kind="table")], kind="table"
        )
    return predicted.pixels(bars), matched, true.nodes.size


@kernel
def _count_shared(labels: np.ndarray, count: int, one: np.ndarray, other: np.ndarray) -> int:
    """How many of the labelled components hold pixels of both masks."""
    holds = np.zeros(count + 1, np.uint8)
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            if labels[row, column]:
                holds[labels[row, column]] |= one[row, column] + 2 * other[row, column]
    shared = 0
    for held in holds:
        shared += held == 3
    return shared


@kernel
def _last_pixels(labels: np.ndarray, count: int, covered: np.ndarray) -> np.ndarray:
    """The flat index of each labelled component's last pixel that is not covered; 0 if there is none."""
    last = np.zeros(count + 1, np.int64)
    height, width = labels.shape
    for row in range(height):
        for column in range(width):
            if not covered[row, column]:
                last[labels[row, column]] = row * width + column
    return last[1:]
