"""Plain, slow versions of the persistence losses, homotopy warping and Topograph's regions."""

from collections import defaultdict
from itertools import product

import gudhi
import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import linear_sum_assignment

STRUCTURES = {4: ndimage.generate_binary_structure(2, 1), 8: np.ones((3, 3))}


def random_pairs(count, largest=14, seed=0):
    """Small logits and masks of every kind: noisy or smooth, tied or not, sparse or dense, alike or not."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        shape = rng.integers(1, largest + 1, 2)
        field, noise = ndimage.gaussian_filter(
            rng.normal(size=(2, *shape)), rng.choice([0, 0, 1]), axes=(1, 2)
        )
        margin = 3 * (rng.choice([0, 1, 2]) * field + noise) / (noise.std() + 0.1)
        margin = np.round(margin / 3) if rng.random() < 0.4 else margin
        yield margin.clip(-9, 9).astype(np.float32), field > rng.uniform(-1, 1) * field.std()


def betti_numbers(mask, connectivity):
    outside = np.pad(~mask, 1, constant_values=True)
    return (
        ndimage.label(mask, STRUCTURES[connectivity])[1],
        ndimage.label(outside, STRUCTURES[12 - connectivity])[1] - 1,
    )


def framed(image):
    return np.pad(image, 1, constant_values=image.max())


def gudhi_bars(image, connectivity):
    """The superlevel (birth, death) pairs of each dimension. The bar that never dies ends at −inf."""
    cells = {"vertices" if connectivity == 4 else "top_dimensional_cells": -image.astype(float)}
    cubes = gudhi.CubicalComplex(**cells)
    cubes.compute_persistence()
    return [-cubes.persistence_intervals_in_dimension(dimension).reshape(-1, 2) for dimension in (0, 1)]


def wasserstein_loss(probability, truth, connectivity, relative):
    """The squared distance between gudhi's diagrams, under the assignment that SciPy finds."""
    images = [framed(image) if relative else image for image in (probability, truth)]
    total = 0.0
    for diagrams in zip(*(gudhi_bars(image, connectivity) for image in images), strict=True):
        ours, theirs = (bars.clip(0) if relative else bars[bars[:, 1] > -np.inf] for bars in diagrams)
        costs = np.zeros((len(ours) + len(theirs),) * 2)
        costs[: len(ours), : len(theirs)] = ((ours[:, None] - theirs) ** 2).sum(axis=2)
        costs[: len(ours), len(theirs) :] = np.diff(ours) ** 2 / 2
        costs[len(ours) :, : len(theirs)] = np.diff(theirs).T ** 2 / 2
        total += costs[linear_sum_assignment(costs)].sum()
    return total


class Cubes:
    """Every vertex, edge and square of an image, at (row, column) on a grid of twice its size, in order."""

    def __init__(self, image, connectivity, ties):
        shift = int(connectivity == 8)
        self.shape = tuple(2 * side - 1 + 2 * shift for side in image.shape)
        self.value, keys = {}, {}
        for cell in np.ndindex(self.shape):
            row, column = cell[0] - shift, cell[1] - shift
            touched = product({row // 2, (row + 1) // 2}, {column // 2, (column + 1) // 2})
            pixels = sorted(p for p in touched if 0 <= p[0] < image.shape[0] and 0 <= p[1] < image.shape[1])
            owner = (max if shift else min)(pixels, key=lambda pixel: image[pixel])
            self.value[cell] = float(image[owner])
            step = (row - 2 * owner[0], column - 2 * owner[1])
            by_corner = (cell[0] // 2, cell[1] // 2, cell[1] % 2)
            by_owner = (owner, sum(step), step[1] != 0)
            keys[cell] = (-self.value[cell], by_corner if ties == "corner" else by_owner)
        self.rank = {cell: rank for rank, cell in enumerate(sorted(keys, key=keys.get))}

    def sweep(self, ages, dimension):
        """{node: edge} for the merges along these edges, where `ages` says which node is older."""
        edges = [cell for cell in self.rank if sum(cell) % 2]
        sets, oldest, pairs = DisjointSet(), {}, {}
        for row, column in edges[:: -1 if dimension else 1]:
            down = (row + dimension) % 2
            ends = [(row + sign * down, column + sign * (1 - down)) for sign in (-1, 1)]
            ends = [end if end in self.rank else "outside" for end in ends]
            for end in ends:
                sets.add(end)
            if not sets.connected(*ends):
                nodes = [oldest.get(sets[end], end) for end in ends]
                elder, younger = sorted(
                    nodes, key=lambda n: ages.rank.get(n, np.inf), reverse=bool(dimension)
                )
                sets.merge(*ends)
                oldest[sets[elder]], pairs[younger] = elder, (row, column)
        return pairs

    def bars(self, dimension):
        """{birth cell: death cell} for the finite bars of positive length."""
        pairs = [pair[:: -1 if dimension else 1] for pair in self.sweep(self, dimension).items()]
        return {birth: death for birth, death in pairs if self.value[birth] > self.value[death]}


def betti_matching_loss(probability, truth, connectivity, relative, ties="corner"):
    """The loss over the finite bars, by all ten sweeps. Ties "owner" are those of 8-connected Python code."""
    images = [framed(image) if relative else image for image in (probability, truth)]
    ours, theirs, union = (Cubes(image, connectivity, ties) for image in (*images, np.maximum(*images)))
    total = 0.0
    for dimension in (0, 1):
        bars = [cubes.bars(dimension) for cubes in (ours, theirs)]
        if dimension:
            origins = [cubes.sweep(union, 1) for cubes in (ours, theirs)]
        else:
            origins = [
                {edge: node for node, edge in union.sweep(cubes, 0).items()} for cubes in (ours, theirs)
            ]
        for death in union.bars(dimension).values():
            our, their = (origin[death] for origin in origins)
            if our in bars[0] and their in bars[1]:
                total += 2 * (ours.value[our] - theirs.value[their]) ** 2
                total += 2 * (ours.value[bars[0].pop(our)] - theirs.value[bars[1].pop(their)]) ** 2
        for cubes, left in zip((ours, theirs), bars, strict=True):
            total += sum((cubes.value[birth] - cubes.value[death]) ** 2 for birth, death in left.items())
    return total


def _is_simple(mask, row, column, connectivity):
    if row == mask.shape[0] - 1 or column == mask.shape[1] - 1:
        return False
    window = mask[row - 1 : row + 2, column - 1 : column + 2]
    for side, reach in ((window.copy(), connectivity), (~window, 12 - connectivity)):
        side[1, 1] = False
        labels = ndimage.label(side, STRUCTURES[reach])[0]
        if len(set(labels[STRUCTURES[reach] > 0]) - {0}) != 1:
            return False
    return True


def _passes_released(mask, row, column, connectivity):
    window = mask[row - 1 : row + 2, column - 1 : column + 2]
    return all(ndimage.label(side, STRUCTURES[8])[1] == 1 for side in (window, ~window))


def warp(mask, goal, connectivity=8, flip_test="simple"):
    passes = _is_simple if flip_test == "simple" else _passes_released
    warped = mask.copy()
    for side in (mask, ~mask):
        distance = ndimage.distance_transform_edt(side)
        pixels = np.argwhere(side & (mask != goal))[::-1]
        for row, column in pixels[np.argsort(distance[tuple(pixels.T)], kind="stable")]:
            if row and column and passes(warped, row, column, connectivity):
                warped[row, column] ^= True
    return warped


def warp_critical_pixels(prediction, truth, **options):
    return (warp(truth, prediction, **options) != prediction) | (warp(prediction, truth, **options) != truth)


def _topograph_links(pieces, kind, strong, weak):
    ordinary, special = set(), set()
    for one, other in ((pieces[1:], pieces[:-1]), (pieces[:, 1:], pieces[:, :-1])):
        ordinary |= {frozenset(pair) for pair in zip(one.flat, other.flat, strict=True)}
    for row, column in np.ndindex(pieces.shape[0] - 1, pieces.shape[1] - 1):
        (a, b), (c, d) = pieces[row : row + 2, column : column + 2]
        for pair, across in (((a, d), (b, c)), ((b, c), (a, d))):
            own, others = sorted(kind[p] for p in pair), sorted(kind[p] for p in across)
            if own.count(strong) > others.count(strong) or (own[1][0] == "F" and others == [weak, weak]):
                ordinary.add(frozenset(pair))
            if (own, others) in ((["FP", "FP"], ["FN", weak]), (["FN", "FN"], ["FP", weak])):
                special.add(frozenset(pair))
    return [[tuple(link) for link in links if len(link) == 2] for links in (ordinary - special, special)]


def topograph_regions(prediction, truth, connectivity=8):
    """The critical regions, as a set of sets of flat pixel indices."""
    names = np.array(["TN", "FP", "FN", "TP"])[prediction + 2 * truth]
    pieces = np.zeros(truth.shape, int)
    for name in np.unique(names):
        pieces = np.where(names == name, ndimage.label(names == name)[0] + pieces.max(), pieces)
    kind = dict(zip(pieces.flat, names.flat, strict=True))
    ordinary, special = _topograph_links(pieces, kind, *(("TP", "TN") if connectivity == 8 else ("TN", "TP")))

    def joined(links, kinds):
        sets = DisjointSet(kind)
        for one, other in links:
            if kind[one] in kinds and kind[other] in kinds:
                sets.merge(one, other)
        return sets

    neighbours = defaultdict(set)
    for one, other in ordinary:
        neighbours[one].add(other)
        neighbours[other].add(one)
    critical = set()
    for error, opposite in (("FP", "FN"), ("FN", "FP")):
        clusters = joined(ordinary + special, {"TP", opposite})
        for region in joined(ordinary, {error}).subsets():
            around = set().union(*(neighbours[piece] for piece in region)) - region
            backgrounds = {piece for piece in around if kind[piece] == "TN"}
            foregrounds = {clusters[piece] for piece in around - backgrounds}
            if kind[min(region)] == error and around and (len(backgrounds), len(foregrounds)) != (1, 1):
                critical.add(frozenset(np.flatnonzero(np.isin(pieces, list(region))).tolist()))
    return critical
