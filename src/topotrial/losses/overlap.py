"""Terms that score the overlap of prediction and truth.

Throughout, p is the probability of class 1, y is the mask, and sums run over the whole batch unless a term
says otherwise.
"""

import numpy as np
import torch
from torch import Tensor

from topotrial.losses.term import Batch, Term, at_least

#: Smoothing below this would let an empty mask divide by zero in float32.
_LEAST_SMOOTHING = 1e-12


class DiceLoss(Term):
    """1 − (2·Σ p·y + s) / (Σ p + Σ y + s), after Milletari et al. (3DV 2016) but without their squares.

    Parameters
    ----------
    smooth
        The constant s.
    offset
        The leading 1. Methods built on nnU-Net make it 0, which changes no gradient.

    Examples
    --------
    >>> DiceLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(0.3333)
    """

    version = 1

    def __init__(self, *, smooth: float = 1.0, offset: float = 1.0) -> None:
        super().__init__()
        self.smooth = at_least(_LEAST_SMOOTHING, smooth=smooth)
        self.offset = offset

    def compute(self, batch: Batch) -> Tensor:
        shared, predicted, actual = _sizes(batch)
        return self.offset - (2 * shared + self.smooth) / (predicted + actual + self.smooth)


class TverskyLoss(Term):
    """1 − (TP + 1) / (TP + (1 − β)·FP + β·FN + 1), with soft counts of class 1 (Salehi et al., MLMI 2017).

    Parameters
    ----------
    beta
        The cost of a missed pixel, from 0 to 1; a false one costs 1 − β.

    Examples
    --------
    >>> TverskyLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(0.2500)
    """

    version = 1

    def __init__(self, *, beta: float = 0.7) -> None:
        super().__init__()
        self.beta = at_least(0, at_most=1, beta=beta)

    def compute(self, batch: Batch) -> Tensor:
        shared, predicted, actual = _sizes(batch)
        return 1 - (shared + 1) / ((1 - self.beta) * predicted + self.beta * actual + 1)


class GeneralizedDiceLoss(Term):
    """Dice over both classes, each weighted by 1 / its area², per image (Sudre et al., DLMIA 2017).

    An image that lacks a class scores 1 whatever is predicted.

    >>> GeneralizedDiceLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(0.5000)
    """

    version = 1

    def compute(self, batch: Batch) -> Tensor:
        shared, predicted, actual = class_sizes(batch, batch.error)
        weights = (actual + 1e-10) ** -2
        dice = 2 * ((weights * shared).sum(1) + 1e-10) / ((weights * (predicted + actual)).sum(1) + 1e-10)
        return batch.image_mean(1 - dice)


class LovaszLoss(Term):
    """Lovász-softmax (Berman et al., CVPR 2018): the Jaccard loss, extended to probabilities.

    It is the mean over the classes that are present. With two classes both have the same errors, so one
    sort serves both, and each pixel's step in the Jaccard loss has a closed form.

    Parameters
    ----------
    per_image
        Score each image alone and average, in place of pooling the batch.

    Examples
    --------
    >>> LovaszLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(0.5000)
    """

    version = 1

    def __init__(self, *, per_image: bool = False) -> None:
        super().__init__()
        self.per_image = per_image

    def compute(self, batch: Batch) -> Tensor:
        rows = len(batch.truth) if self.per_image else 1
        errors = batch.error.reshape(rows, -1)
        order = _descending(errors.detach())
        signs = batch.kept(batch.sign).reshape(rows, -1).gather(1, order)
        weights = torch.empty_like(signs).scatter_(1, order, _jaccard_steps(signs))
        values = (errors * weights).sum(1)
        return batch.image_mean(values) if self.per_image else values[0]


def class_sizes(batch: Batch, error: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Σ p·y, Σ p and Σ y of each image and class (N×2), from the N×H×W probabilities of the wrong class.

    Summing errors keeps the tiny predicted size of an absent class, which 1 − p would round away.
    """
    members = (batch.kept(1 - batch.label), batch.kept(batch.label))
    actual = torch.stack([member.sum((1, 2)) for member in members], 1)
    missed = torch.stack([(member * error).sum((1, 2)) for member in members], 1)
    shared = actual - missed
    return shared, shared + missed.flip(1), actual


def _sizes(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    label = batch.kept(batch.label)
    return (batch.probability * label).sum(), batch.total(batch.probability), label.sum()


def _descending(rows: Tensor) -> Tensor:
    """The order of each row of non-negative numbers, from its largest, with ties in their first order."""
    if rows.device.type != "cpu" or rows.dtype != torch.float32:
        return rows.argsort(dim=1, descending=True, stable=True)
    # NumPy's vectorised sort is several times faster than any argsort, so the index rides in the key.
    # Non-negative floats are in the order of their bits.
    keys = np.left_shift(~rows.contiguous().numpy().view(np.int32), 32, dtype=np.int64)
    keys |= np.arange(rows.shape[1])
    keys.sort()
    keys &= 0xFFFFFFFF
    return torch.from_numpy(keys)


def _jaccard_steps(signs: Tensor) -> Tensor:
    """How much each pixel adds to the classes' mean Jaccard loss when it and all before it are wrong.

    ``signs`` is 1 on class 1, −1 on class 0 and 0 where ignored. A wrong pixel takes 1 from its own class's
    intersection I, which costs 1/U, and adds 1 to the other class's union U, which costs I / (U·(U − 1)).
    """
    members = (signs.neg().clamp_min_(0), signs.clamp_min(0))
    seen = [member.cumsum(1) for member in members]
    sizes = [count[:, -1:] for count in seen]
    steps = torch.zeros_like(signs)
    for own, other in ((0, 1), (1, 0)):
        union = (sizes[own] + seen[other]).clamp_min_(1)
        steps.addcdiv_(members[own], union)
        intersection = (sizes[own] - seen[own]).mul_(members[other])
        steps.addcdiv_(intersection, (union - 1).clamp_min_(1).mul_(union))
    return steps.div_((sizes[0].sign() + sizes[1].sign()).clamp_min(1))
