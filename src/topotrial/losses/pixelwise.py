"""Cross-entropy, and the terms that reshape it pixel by pixel.

Throughout, p is the probability of a pixel's true class, and m that class's logit minus the other's.
"""

import torch
from torch import Tensor
from torch.nn import functional

from topotrial.errors import UserError
from topotrial.losses.term import Batch, Term, at_least


class CrossEntropyLoss(Term):
    """The mean of −ln p.

    >>> CrossEntropyLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(0.6931)
    """

    version = 1

    def compute(self, batch: Batch) -> Tensor:
        return -batch.mean(batch.log_likelihood)


class FocalLoss(Term):
    """The mean of −(1 − p)^γ·ln p, with no class weight (Lin et al., ICCV 2017).

    Parameters
    ----------
    gamma
        How strongly easy pixels are discounted. 0 gives cross-entropy.

    Examples
    --------
    >>> FocalLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(0.1733)
    """

    version = 1

    def __init__(self, *, gamma: float = 2.0) -> None:
        super().__init__()
        self.gamma = at_least(0, gamma=gamma)

    def compute(self, batch: Batch) -> Tensor:
        # ln(1 − p) = ln p − m. A power would have an infinite slope at p = 1 for γ < 1.
        discount = (self.gamma * (batch.log_likelihood - batch.true_margin)).exp()
        return -batch.mean(discount * batch.log_likelihood)


class Poly1Loss(Term):
    """The mean of −ln p + ε·(1 − p) (Leng et al., ICLR 2022).

    Parameters
    ----------
    epsilon
        What is added to the first coefficient of cross-entropy's series. 0 gives cross-entropy.

    Examples
    --------
    >>> Poly1Loss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]))
    tensor(1.1931)
    """

    version = 1

    def __init__(self, *, epsilon: float = 1.0) -> None:
        super().__init__()
        self.epsilon = at_least(-1, epsilon=epsilon)

    def compute(self, batch: Batch) -> Tensor:
        return self.epsilon * batch.mean(batch.error) - batch.mean(batch.log_likelihood)


class MarginLoss(Term):
    """Margin calibration (Yu et al., IJCV 2022): the mean of softplus(ρ⁺ − m) + ½·softplus(ρ⁻ − m).

    ρ⁺ is the true class's and ρ⁻ the other class's, and both come from ``class_counts``. Without those the
    batch's own counts serve, and a batch of one class gets no margins. The margins shrink as 1/√pixels, so
    on a large training set this is close to 1.5 times cross-entropy.

    Parameters
    ----------
    tau
        The scale of all margins.

    Examples
    --------
    >>> MarginLoss()(torch.zeros(1, 2, 1, 2), torch.tensor([[[0, 1]]]), class_counts=(9_000_000, 1_000_000))
    tensor(1.0436)
    """

    version = 1

    def __init__(self, *, tau: float = 10.0) -> None:
        super().__init__()
        self.tau = at_least(0, tau=tau)

    def compute(self, batch: Batch) -> Tensor:
        counts = self._counts(batch)
        others, shares = counts.flip(0), counts / counts.sum()
        against = self.tau * others.sqrt() / counts
        towards = against * shares * counts.sqrt() / (others - shares * others.sqrt())
        own, other = torch.where(counts.min() > 0, torch.stack((towards, against.flip(0))), 0).to(
            batch.label.dtype
        )

        def cost(margins: Tensor) -> Tensor:
            wanted = batch.label * (margins[1] - margins[0]) + margins[0]
            return -batch.mean(functional.logsigmoid(batch.true_margin - wanted))

        return cost(own) + 0.5 * cost(other)

    @staticmethod
    def _counts(batch: Batch) -> Tensor:
        if batch.class_counts is None:
            return torch.stack((batch.total(1 - batch.label), batch.total(batch.label))).double()
        if len(batch.class_counts) != 2 or min(batch.class_counts) <= 0:
            raise UserError(
                f"The class counts are {tuple(batch.class_counts)}. Margin calibration needs training pixels"
                " of both classes: check the labels."
            )
        # These stay on the CPU: a GPU takes them as scalars, with no copy to wait for.
        return torch.tensor(batch.class_counts, dtype=torch.float64)
