"""Terms that match the prediction's persistence barcode with the mask's, and pay for the difference."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from topotrial.losses.term import Batch, Term, per_image
from topotrial.topology.matching import Matching, betti_matching, wasserstein_matching


class _BarcodeTerm(Term):
    """The squared distance between two persistence diagrams under a matching, averaged over the images."""

    def __init__(
        self, match: Callable[..., Matching], connectivity: int, relative: bool, per_pixel: bool
    ) -> None:
        super().__init__()
        self.match = partial(match, connectivity=connectivity, relative=relative)
        self.relative = relative
        self.per_pixel = per_pixel

    def compute(self, batch: Batch) -> Tensor:
        # Logits have the order of the probabilities, and do not saturate into ties.
        matchings = per_image(self.match, batch.margin.detach().float().cpu().numpy(), batch.masks)
        starts = np.arange(len(matchings)) * batch.masks[0].size
        bars = np.concatenate([found.pixels + start for found, start in zip(matchings, starts, strict=True)])
        pixels = np.concatenate([*bars.T, starts + [found.peak for found in matchings]])
        matched = np.concatenate([found.matched for found in matchings])

        device = batch.margin.device
        probabilities = batch.margin.flatten().index_select(0, torch.from_numpy(pixels).to(device)).sigmoid()
        birth, death, peak = probabilities.split([len(bars), len(bars), len(matchings)])
        to_partner, to_diagonal = (1 - birth).square() + death.square(), 0.5 * (birth - death).square()
        total = torch.where(torch.from_numpy(matched).to(device), to_partner, to_diagonal).sum()
        total = total + 0.5 * sum(found.missed for found in matchings)
        if self.relative:
            total = total + self.essential_cost(peak, peak.new_tensor(batch.masks.any(axis=(1, 2)))).sum()
        return total / (batch.masks.size if self.per_pixel else len(matchings))

    def essential_cost(self, peak: Tensor, true_peak: Tensor) -> Tensor:
        """What the bars that never die cost, from each image's highest probability and highest label."""
        raise NotImplementedError


class PersistenceLoss(_BarcodeTerm):
    """The persistent-homology loss of Hu et al. (NeurIPS 2019), as a squared Wasserstein distance.

    A bar of the probabilities' superlevel barcode, born at b and dead at d, costs (1 − b)² + d² if the best
    matching gives it a partner in the mask, and ½(b − d)² otherwise. A bar of the mask with no partner costs
    ½. Components and holes both count, over the whole image. The authors' released function differs: it cuts
    tiles, ignores holes, and pushes the bars that it keeps the wrong way.

    Parameters
    ----------
    connectivity
        Of the boundary.
    relative
        Frame each image with its own maximum, so that regions cut by its edge count as holes, and count the
        component that never dies as a bar that dies at 0.
    per_pixel
        Divide each image's sum by its pixels, so that one weight suits every crop size.

    Examples
    --------
    A ring that is open at probability ½ is half way to being right:

    >>> ring = torch.ones(1, 3, 3)
    >>> ring[0, 1, 1] = 0
    >>> logits = 40 * ring[:, None] - 20
    >>> logits[0, 0, 0, 1] = 0
    >>> PersistenceLoss(relative=False)(logits, ring)
    tensor(0.2500)
    """

    version = 1

    def __init__(
        self, *, connectivity: Literal[4, 8] = 4, relative: bool = True, per_pixel: bool = False
    ) -> None:
        super().__init__(wasserstein_matching, connectivity, relative, per_pixel)

    def essential_cost(self, peak: Tensor, true_peak: Tensor) -> Tensor:
        # No bar gains more by a partner than this one, so a true bar is its own unless both do better alone.
        return torch.minimum((true_peak - peak).square(), 0.5 * (peak.square() + true_peak))


class BettiMatchingLoss(_BarcodeTerm):
    """The Betti matching loss of Stucki et al. (ICML 2023): bars are partners only if they share a place.

    A bar of the probabilities' superlevel barcode, born at b and dead at d, costs 2[(1 − b)² + d²] if it has
    a partner in the mask, and (b − d)² otherwise. A bar of the mask with no partner costs 1, and gives no
    gradient. Ties are broken as in the authors' C++ code.

    Parameters
    ----------
    connectivity
        Of the boundary.
    relative
        Frame each image with its own maximum, so that regions cut by its edge count as holes, and match the
        two components that never die, as the authors' Python code does.
    per_pixel
        Divide each image's sum by its pixels, so that one weight suits every crop size.

    Examples
    --------
    A dot in the wrong place is one false bar and one missed bar:

    >>> logits = torch.tensor([[[[21.0, -20, 20, -21, -22]]]])
    >>> BettiMatchingLoss()(logits, torch.tensor([[[1, 0, 0, 0, 1]]]))
    tensor(2.)
    """

    version = 1

    def __init__(
        self, *, connectivity: Literal[4, 8] = 4, relative: bool = False, per_pixel: bool = False
    ) -> None:
        super().__init__(betti_matching, connectivity, relative, per_pixel)

    def compute(self, batch: Batch) -> Tensor:
        return 2 * super().compute(batch)

    def essential_cost(self, peak: Tensor, true_peak: Tensor) -> Tensor:
        return (true_peak - peak).square()
