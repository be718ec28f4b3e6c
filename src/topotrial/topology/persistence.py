"""Persistent homology of a 2D image's superlevel sets, by union-find.

As the level falls, components are born at peaks and merge at saddles. Holes are the components of the
complement, which has the other connectivity, so one sweep over a grid graph finds both.
"""

from typing import NamedTuple

import numpy as np

from topotrial.topology.checks import check_choice
from topotrial.topology.compiling import kernel
from topotrial.topology.images import as_image
from topotrial.topology.union_find import find

#: Levels are clipped to this, which leaves larger numbers free to mean "before every pixel".
HIGHEST = np.float32(1e30)

# The edges of a node and the sides of a face, each in the order in which equal edges enter.
_UP, _LEFT, _DOWN, _RIGHT, _NONE = range(5)
_WEST, _NORTH, _EAST, _SOUTH = range(4)


class Pairs(NamedTuple):
    """The merges of a sweep: each edge, and the oldest node of the younger of the two sets it joined."""

    nodes: np.ndarray
    edges: np.ndarray

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.nodes[chosen], self.edges[chosen])


class Filtration:
    """A grid graph whose components, as the level falls, are the image's components or its holes.

    For 4-connectivity the nodes are the pixels, and an edge enters with the later of its ends. For
    8-connectivity they are the pixels' corners, and a node or an edge enters with the first pixel it
    touches. Node n owns edge 2n, downwards, and edge 2n + 1, to the right; among equals the lowest number
    enters first. Holes are swept backwards in time, hence on the negated image turned by half a turn.

    Parameters
    ----------
    levels
        H×W finite float32 values; see :func:`as_levels`.
    connectivity
        Of the superlevel sets: 4 (the V-construction) or 8 (the T-construction).
    dimension
        0 for components, 1 for holes.
    """

    def __init__(self, levels: np.ndarray, connectivity: int, dimension: int) -> None:
        check_choice("connectivity", connectivity, (4, 8))
        self.dimension = dimension
        self._shape = levels.shape
        self._border = border = 2 + dimension
        # Cells at −inf never enter, so the kernels need no bounds checks.
        padded = np.full(np.add(levels.shape, 2 * border), -np.inf, np.float32)
        inside = padded[border:-border, border:-border]
        # Adding to zero turns −0 into 0, whose bits sort as they compare.
        if dimension == 0:
            np.add(0, levels, out=inside)
        else:
            padded[2:-2, 2:-2] = np.inf
            np.subtract(0, levels[::-1, ::-1], out=inside)
        self._padded = padded.ravel()
        self.width = width = levels.shape[1] + 2 * border

        size = padded.size - width - 1
        here, east, south, across = (self._padded[start:][:size] for start in (0, 1, width, width + 1))
        self.edges = np.empty((2, size), np.float32)
        if (connectivity == 4) == (dimension == 0):
            self.nodes = here
            np.minimum(here, south, out=self.edges[0])
            np.minimum(here, east, out=self.edges[1])
            self._node_pixels = np.array([0])
            self._edge_pixels = np.array([[width, 0], [1, 0]])
        else:
            np.maximum(south, across, out=self.edges[0])
            np.maximum(east, across, out=self.edges[1])
            self.nodes = np.maximum(here, east)
            np.maximum(self.nodes, self.edges[0], out=self.nodes)
            self._node_pixels = np.array([0, 1, width, width + 1])
            self._edge_pixels = np.array([[width, width + 1], [1, width + 1]])

    def edge_levels(self, edges: np.ndarray) -> np.ndarray:
        return self.edges[edges & 1, edges >> 1]

    def sweep(self, ages: "Filtration") -> Pairs:
        """Merge along this filtration's edges, with the elder rule judged by the nodes of ``ages``.

        A node whose first edge leads to an older node is left out: it never was a component of its own.
        """
        down, right = self.edges
        links = _first_links(ages.nodes, down, right, self.width)
        edges = np.flatnonzero(
            _may_merge(links, _last_sides(down, right, self.width), down, right, self.width)
        )
        keys = _entry_keys(edges, self.edges)
        keys.sort()
        return Pairs(*_merge(keys, _parents(links, self.width), ages.nodes, self.width))

    def bars(self) -> Pairs:
        """The finite bars of positive length."""
        pairs = self.sweep(self)
        return pairs.where(self.nodes[pairs.nodes] > self.edge_levels(pairs.edges))

    def pixels(self, bars: Pairs) -> np.ndarray:
        """For each bar, the flat indices in the image of the pixels at which it is born and dies."""
        cells = _critical_pixels(
            *bars, self._padded, self.nodes, self.edges, self._node_pixels, self._edge_pixels
        )
        rows, columns = np.divmod(cells, self.width)
        height, width = self._shape
        pixels = (rows - self._border) * width + (columns - self._border)
        return pixels if self.dimension == 0 else height * width - 1 - pixels[:, ::-1]


def as_levels(image: np.ndarray) -> np.ndarray:
    """An image as finite float32 values; NaN counts as the lowest."""
    return np.fmin(np.fmax(as_image(image).astype(np.float32, copy=False), -HIGHEST), HIGHEST)


def persistence_pairs(image: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The critical pixels of an image's superlevel barcode.

    Parameters
    ----------
    image
        H×W values, which are compared in float32.
    connectivity
        Of the superlevel sets, 4 or 8. Their complements have the other.

    Returns
    -------
    components, holes : ndarray
        One row per bar: the flat indices of the pixels at which it is born and dies. Bars of no length, and
        the component that never dies, are left out.

    Examples
    --------
    >>> components, holes = persistence_pairs(np.array([[9, 2, 5]]))
    >>> components.tolist(), holes.tolist()
    ([[2, 1]], [])
    """
    levels = as_levels(image)
    components, holes = (Filtration(levels, connectivity, dimension) for dimension in (0, 1))
    return components.pixels(components.bars()), holes.pixels(holes.bars())


@kernel
def _first_links(ages: np.ndarray, down: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    """The direction of each node's first edge, if it leads to an older node.

    Such a node is alone until that edge enters, and then dies, so it can be merged before the sort. Nearly
    all nodes are of this kind. The loop reads shifted views, so that it compiles to vector instructions.
    """
    links = np.full(ages.size, _NONE, np.uint8)
    inner, own = links[width:], ages[width:]
    ages_left, ages_below, ages_right = ages[width - 1 :], ages[2 * width :], ages[width + 1 :]
    leftward, downward, rightward = right[width - 1 :], down[width:], right[width:]
    for n in range(ages.size - 2 * width):
        above, before, below, after = ages[n], ages_left[n], ages_below[n], ages_right[n]
        level, link = -np.float32(np.inf), _NONE
        if down[n] > level:
            level, link = down[n], _UP if above >= own[n] else _NONE
        if leftward[n] > level:
            level, link = leftward[n], _LEFT if before >= own[n] else _NONE
        if downward[n] > level:
            level, link = downward[n], _DOWN if below > own[n] else _NONE
        if rightward[n] > level:
            link = _RIGHT if after > own[n] else _NONE
        inner[n] = link
    return links


@kernel
def _last_sides(down: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    """The side that enters last, for the face below and right of each node. It closes a cycle."""
    sides = np.full(down.size, _WEST, np.uint8)
    east, south = down[1:], right[width:]
    for n in range(down.size - width):
        level, side = down[n], _WEST
        if right[n] <= level:
            level, side = right[n], _NORTH
        if east[n] <= level:
            level, side = east[n], _EAST
        if south[n] <= level:
            side = _SOUTH
        sides[n] = side
    return sides


@kernel
def _may_merge(
    links: np.ndarray, sides: np.ndarray, down: np.ndarray, right: np.ndarray, width: int
) -> np.ndarray:
    """Flag the edges that are neither a node's first link nor a face's last side: about one per saddle."""
    flags = np.zeros(2 * links.size, np.bool_)
    inner, downward, rightward = flags[2 * width :], down[width:], right[width:]
    link, link_below, link_right = links[width:], links[2 * width :], links[width + 1 :]
    side, side_left = sides[width:], sides[width - 1 :]
    for n in range(links.size - 2 * width):
        linked = (link[n] == _DOWN) | (link_below[n] == _UP)
        closing = (side[n] == _WEST) | (side_left[n] == _EAST)
        goes_down = (downward[n] > -np.inf) & ~(linked | closing)
        linked = (link[n] == _RIGHT) | (link_right[n] == _LEFT)
        closing = (side[n] == _NORTH) | (sides[n] == _SOUTH)
        goes_right = (rightward[n] > -np.inf) & ~(linked | closing)
        inner[2 * n], inner[2 * n + 1] = goes_down, goes_right
    return flags


@kernel
def _entry_keys(edges: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Integers that sort edges by falling level, then by number, which they keep in their low half."""
    keys = np.empty(edges.size, np.int64)
    for i, edge in enumerate(edges):
        bits = np.int64(np.float32(levels[edge & 1, edge >> 1]).view(np.int32))
        rising = bits ^ 0x7FFFFFFF if bits < 0 else bits
        keys[i] = (~rising << 32) | edge
    return keys


@kernel
def _parents(links: np.ndarray, width: int) -> np.ndarray:
    """The union-find forest in which every linked node has already joined its older neighbour."""
    parents = np.empty(links.size, np.uint32)
    for n in range(links.size):
        link = links[n]
        step = width if link & 1 == 0 else 1
        parents[n] = n if link == _NONE else (n - step if link <= _LEFT else n + step)
    return parents


@kernel
def _merge(
    keys: np.ndarray, parents: np.ndarray, ages: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Kruskal's algorithm with the elder rule: each set's root is its oldest node."""
    nodes, edges = np.empty(keys.size, np.int64), np.empty(keys.size, np.int64)
    count = 0
    for key in keys:
        edge = key & 0xFFFFFFFF
        one = find(parents, edge >> 1)
        other = find(parents, (edge >> 1) + (1 if edge & 1 else width))
        if one != other:
            first, second = min(one, other), max(one, other)
            elder, younger = (first, second) if ages[first] >= ages[second] else (second, first)
            parents[younger] = elder
            nodes[count], edges[count] = younger, edge
            count += 1
    return nodes[:count], edges[:count]


@kernel
def _critical_pixels(
    nodes: np.ndarray,
    edges: np.ndarray,
    padded: np.ndarray,
    node_levels: np.ndarray,
    edge_levels: np.ndarray,
    node_pixels: np.ndarray,
    edge_pixels: np.ndarray,
) -> np.ndarray:
    """For each pair, the pixels from which its node and its edge take their levels."""
    pixels = np.empty((nodes.size, 2), np.int64)
    for i in range(nodes.size):
        node, owner, direction = nodes[i], edges[i] >> 1, edges[i] & 1
        for offset in node_pixels:
            if padded[node + offset] == node_levels[node]:
                pixels[i, 0] = node + offset
        one, other = owner + edge_pixels[direction, 0], owner + edge_pixels[direction, 1]
        pixels[i, 1] = one if padded[one] == edge_levels[direction, owner] else other
    return pixels
