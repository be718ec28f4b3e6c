"""Differentiable erosion, dilation and soft skeletons of the last two axes. The frame is not an edge.

These take minima of shifted views, which on a CPU is several times faster than max pooling.
"""

from typing import Any

import torch
from torch import Tensor

Offset = tuple[int, int]

_VERTICAL = ((-1, 0), (1, 0))
_HORIZONTAL = ((0, -1), (0, 1))
_SPANS = {-1: (slice(1, None), slice(None, -1)), 0: (slice(None),) * 2, 1: (slice(None, -1), slice(1, None))}


def pairs(offset: Offset) -> tuple[tuple, tuple]:
    """Indices of the pixels that have a neighbour at ``offset`` (row, column), and of those neighbours."""
    rows, columns = _SPANS[offset[0]], _SPANS[offset[1]]
    return (..., rows[0], columns[0]), (..., rows[1], columns[1])


def erode_cross(image: Tensor) -> Tensor:
    """The minimum over each pixel and its 4 neighbours."""
    return _Extreme.apply(image, torch.minimum, _VERTICAL + _HORIZONTAL)


def dilate_square(image: Tensor) -> Tensor:
    """The maximum over each 3×3 square."""
    return _Extreme.apply(_Extreme.apply(image, torch.maximum, _VERTICAL), torch.maximum, _HORIZONTAL)


def soft_skeleton(image: Tensor, iterations: int) -> tuple[Tensor, Tensor]:
    """The soft skeleton of Shit et al. (CVPR 2021), and the core that its erosions did not reach.

    The skeleton is the soft union of what an opening removes from the image and from each of its first
    ``iterations`` erosions. ``image`` holds probabilities, or 0 and 1 as int8, which is much faster.

    >>> skeleton, core = soft_skeleton(torch.tensor([[0, 1, 1, 1, 0]], dtype=torch.int8), 1)
    >>> skeleton.tolist(), core.tolist()
    ([[0, 0, 1, 0, 0]], [[0, 0, 0, 0, 0]])
    """
    skeleton = None
    for _ in range(iterations + 1):
        eroded = erode_cross(image)
        ridge = (image - dilate_square(eroded)).relu_()
        skeleton = ridge if skeleton is None else skeleton.addcmul(ridge, 1 - skeleton)
        image = eroded
    assert skeleton is not None
    return skeleton, image


class _Extreme(torch.autograd.Function):
    """The minimum or maximum of each pixel and its neighbours at some offsets.

    The gradient goes to one pixel that holds the extreme: the pixel itself if it does, so that a plateau
    keeps its gradient in place, or else the first such neighbour.
    """

    @staticmethod
    def forward(ctx: Any, image: Tensor, pick: Any, offsets: tuple[Offset, ...]) -> Tensor:
        extreme = image.clone()
        for here, there in map(pairs, offsets):
            pick(extreme[here], image[there], out=extreme[here])
        ctx.save_for_backward(image, extreme)
        ctx.offsets = offsets
        return extreme

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        image, extreme = ctx.saved_tensors
        # Comparisons are only vectorised when they write floats.
        holds = torch.eq(image, extreme, out=torch.empty_like(image))
        routed = gradient * holds
        waiting = gradient - routed
        *others, last = map(pairs, ctx.offsets)
        for here, there in others:
            share = torch.eq(image[there], extreme[here], out=holds[here]).mul_(waiting[here])
            routed[there].add_(share)
            waiting[here].sub_(share)
        routed[last[1]].add_(waiting[last[0]])
        return routed, None, None
