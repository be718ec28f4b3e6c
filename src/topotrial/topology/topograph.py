"""Topograph's critical regions (Lux et al., ICLR 2025): the wrong regions that change the topology."""

from functools import cache
from itertools import product

import numpy as np

from topotrial.topology.checks import as_masks, check_choice
from topotrial.topology.compiling import kernel
from topotrial.topology.regions import split_labels
from topotrial.topology.union_find import find, union

# A pixel's kind is 1·predicted + 2·true.
_TN, _FP, _FN, _TP = range(4)
# How the two pixels on a diagonal of a 2×2 block are linked.
_UNLINKED, _ORDINARY, _SPECIAL = range(3)
# In place of the one neighbour that a region should have.
_NO_ONE, _SEVERAL = -1, -2


def critical_regions(
    prediction: np.ndarray, truth: np.ndarray, connectivity: int = 8
) -> tuple[np.ndarray, np.ndarray]:
    """Find the regions of false positives or false negatives that do more than thicken or thin an outline.

    The image is cut into pieces of true and false positives and negatives, which are linked across sides and
    some corners. A wrong region is harmless if it lies between exactly one piece of true background and
    exactly one component of the mask that it is not part of. Every other is critical.

    Parameters
    ----------
    prediction, truth
        H×W masks.
    connectivity
        8 lets true positives link across a corner, and 4 true negatives.

    Returns
    -------
    pixels, regions : ndarray
        The flat indices of the critical pixels, and for each a number that it shares with its region.

    Examples
    --------
    >>> truth = np.array([[0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0]])
    >>> pixels, regions = critical_regions(truth * [1, 0, 0, 1], truth)
    >>> pixels.tolist(), len(set(regions))
    ([5, 6], 1)
    """
    prediction, truth = as_masks(prediction, truth)
    kinds = prediction.view(np.uint8) + 2 * truth.view(np.uint8)
    pieces, count = split_labels(kinds + 1, 4)
    piece_kinds, ordinary, special = _links(pieces, count, kinds, _diagonal_table(connectivity))
    regions = _merged_regions(piece_kinds, ordinary, np.sort(special))
    predicted, true = (_clusters(piece_kinds, ordinary, special, member) for member in (_FP, _FN))
    critical = _judge(piece_kinds, ordinary, regions, predicted, true)
    wrong = np.flatnonzero(prediction != truth)
    wrong_regions = regions.take(pieces.take(wrong))
    chosen = critical.take(wrong_regions)
    return wrong[chosen], wrong_regions[chosen]


@cache
def _diagonal_table(connectivity: int) -> np.ndarray:
    """The link between a diagonal's two pixels, by their kinds and those of the block's other two."""
    check_choice("connectivity", connectivity, (4, 8))
    strong, weak = (_TP, _TN) if connectivity == 8 else (_TN, _TP)
    table = np.full((4, 4, 4, 4), _UNLINKED, np.uint8)
    for block in product(range(4), repeat=4):
        own, others = block[:2], block[2:]
        wrong = set(own) <= {_FP, _FN}
        if own.count(strong) > others.count(strong) or (wrong and others == (weak, weak)):
            table[block] = _ORDINARY
        elif wrong and own[0] == own[1] and set(others) == {weak, _FP + _FN - own[0]}:
            table[block] = _SPECIAL
    return table


@kernel
def _link(one: int, other: int) -> int:
    """An unordered pair of pieces as one integer."""
    return int(np.int64(min(one, other)) << 32 | max(one, other))


@kernel
def _ends(link: int) -> tuple[int, int]:
    return link >> 32, link & 0xFFFFFFFF


@kernel
def _links(
    pieces: np.ndarray, count: int, kinds: np.ndarray, diagonals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's kind, and the ordinary and the special links between pieces, with repeats.

    A 2×2 block gives at most its top side, its left side and one diagonal. Past the last row and column it
    repeats them, and then neither diagonal is a link.
    """
    height, width = pieces.shape
    piece_kinds = np.full(count + 1, kinds[0, 0], np.uint8)
    ordinary, special = np.empty(3 * pieces.size, np.int64), np.empty(pieces.size, np.int64)
    ordinaries = specials = 0
    for top in range(height):
        bottom = min(top + 1, height - 1)
        for left in range(width):
            right = min(left + 1, width - 1)
            a, b, c, d = kinds[top, left], kinds[top, right], kinds[bottom, left], kinds[bottom, right]
            if (a == b) & (a == c) & (a == d):
                continue
            north_west, north_east = pieces[top, left], pieces[top, right]
            south_west, south_east = pieces[bottom, left], pieces[bottom, right]
            piece_kinds[north_west], piece_kinds[north_east], piece_kinds[south_west] = a, b, c
            for one, other, sort in (
                (north_west, north_east, np.uint8(_ORDINARY)),
                (north_west, south_west, np.uint8(_ORDINARY)),
                (north_west, south_east, diagonals[a, d, b, c]),
                (north_east, south_west, diagonals[b, c, a, d]),
            ):
                # Write first and count only if it is a link, since on noise a branch cannot be predicted.
                ordinary[ordinaries] = special[specials] = _link(one, other)
                ordinaries += (sort == _ORDINARY) & (one != other)
                specials += (sort == _SPECIAL) & (one != other)
    return piece_kinds, ordinary[:ordinaries], special[:specials]


@kernel
def _merged_regions(kinds: np.ndarray, ordinary: np.ndarray, special: np.ndarray) -> np.ndarray:
    """Each piece's region: ordinary links join wrong pieces of a kind, unless they have a special one too."""
    parents = np.arange(kinds.size, dtype=np.uint32)
    for link in ordinary:
        one, other = _ends(link)
        if (kinds[one] == kinds[other]) & (kinds[one] != _TN) & (kinds[one] != _TP):
            place = np.searchsorted(special, link)
            if place == special.size or special[place] != link:
                union(parents, one, other)
    return _roots(parents)


@kernel
def _clusters(kinds: np.ndarray, ordinary: np.ndarray, special: np.ndarray, member: int) -> np.ndarray:
    """Each piece's component in the prediction (``member`` is FP) or in the truth (FN), over all links."""
    parents = np.arange(kinds.size, dtype=np.uint32)
    for links in (ordinary, special):
        for link in links:
            one, other = _ends(link)
            if kinds[one] & kinds[other] & member:
                union(parents, one, other)
    return _roots(parents)


@kernel
def _roots(parents: np.ndarray) -> np.ndarray:
    for node in range(parents.size):
        parents[node] = find(parents, node)
    return parents


@kernel
def _judge(
    kinds: np.ndarray, ordinary: np.ndarray, regions: np.ndarray, predicted: np.ndarray, true: np.ndarray
) -> np.ndarray:
    """Flag the regions that do not meet exactly one true negative piece and one cluster of the other mask.

    Only the flags of wrong regions mean anything. Without any link, the image is one region and is spared.
    """
    met = np.full((kinds.size, 2), _NO_ONE, np.int32)
    for link in ordinary:
        one, other = _ends(link)
        for piece, neighbour in ((one, other), (other, one)):
            if kinds[piece] != kinds[neighbour]:
                side = int(kinds[neighbour] != _TN)
                # A true negative is in no cluster, so either array holds its own number.
                name = np.int32(true[neighbour] if kinds[piece] == _FP else predicted[neighbour])
                before = met[regions[piece], side]
                met[regions[piece], side] = name if (before == _NO_ONE) | (before == name) else _SEVERAL
    critical = np.zeros(kinds.size, np.bool_)
    for region in range(kinds.size if ordinary.size else 0):
        critical[region] = met[region, 0] < 0 or met[region, 1] < 0
    return critical
