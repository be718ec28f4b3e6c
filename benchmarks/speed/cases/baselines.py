"""The baseline losses, forward and backward, and their label maps.

Each peer gets its fastest form: one logit and a sigmoid where it takes them, and a target that is already in
its own layout. Ours gets two logits and a boolean mask, as in training.
"""

import warnings
from collections.abc import Callable

import numpy as np
import torch
from scipy import ndimage
from skimage import morphology
from torch import Tensor
from torch.nn import functional

from benchmarks.speed.race import Race, case, close, step, tensors
from benchmarks.speed.scenes import Scene
from topotrial import losses
from topotrial.targets import weights

# These losses do the same work whatever the image shows.
ONE = ("cells",)
LABELS = ("cells", "roads", "grains")
SMP = "segmentation-models-pytorch"

warnings.filterwarnings("ignore", ".*finds no centreline")
warnings.filterwarnings("ignore", "Single-channel prediction")


def on_one_logit(scene: Scene, ours: Callable, peer: Callable, agree: Callable = close) -> Race:
    logits, mask = tensors(scene)
    target = mask[:, None].float()

    def theirs(logits: Tensor) -> Tensor:
        background, boundary = logits.split(1, 1)
        return peer(boundary - background, target)

    return Race(step(lambda logits: ours(logits, mask), logits), step(theirs, logits), agree)


def on_two_logits(
    scene: Scene, ours: Callable, peer: Callable, *, one_hot: bool, agree: Callable = close
) -> Race:
    logits, mask = tensors(scene)
    target = torch.stack((~mask, mask), 1).float() if one_hot else mask.long()
    return Race(step(lambda z: ours(z, mask), logits), step(lambda z: peer(z, target), logits), agree)


def close_but_for_ties(ours: tuple, theirs: tuple) -> bool:
    """Equal values, and gradients that differ by under 1 %: each library breaks ties in its own way."""
    return close(ours[0], theirs[0]) and bool((ours[1] - theirs[1]).norm() < 0.01 * theirs[1].norm())


@case("torch", scenes=ONE)
def cross_entropy(scene: Scene) -> Race:
    return on_two_logits(scene, losses.CrossEntropyLoss(), functional.cross_entropy, one_hot=False)


@case("MONAI", needs="monai", scenes=ONE)
def dice(scene: Scene) -> Race:
    from monai.losses import DiceLoss

    return on_one_logit(
        scene, losses.DiceLoss(), DiceLoss(sigmoid=True, batch=True, smooth_nr=1, smooth_dr=1)
    )


@case("MONAI", needs="monai", scenes=ONE)
def tversky(scene: Scene) -> Race:
    from monai.losses import TverskyLoss

    peer = TverskyLoss(sigmoid=True, alpha=0.3, beta=0.7, batch=True, smooth_nr=1, smooth_dr=1)
    return on_one_logit(scene, losses.TverskyLoss(), peer)


@case("MONAI", needs="monai", scenes=ONE)
def generalised_dice(scene: Scene) -> Race:
    from monai.losses import GeneralizedDiceLoss

    peer = GeneralizedDiceLoss(softmax=True, smooth_nr=2e-10, smooth_dr=1e-10)
    return on_two_logits(scene, losses.GeneralizedDiceLoss(), peer, one_hot=True)


@case(SMP, scenes=ONE)
def focal(scene: Scene) -> Race:
    from segmentation_models_pytorch.losses import FocalLoss

    return on_one_logit(scene, losses.FocalLoss(), FocalLoss("binary"))


@case(SMP, scenes=("cells", "noise"))
def lovasz(scene: Scene) -> Race:
    from segmentation_models_pytorch.losses import LovaszLoss

    return on_two_logits(
        scene, losses.LovaszLoss(), LovaszLoss("multiclass"), one_hot=False, agree=close_but_for_ties
    )


def _cldice(scene: Scene, iterations: int) -> Race:
    from topolosses.losses import CLDiceLoss

    peer = CLDiceLoss(iterations, smooth=1, batch=True, alpha=1, sigmoid=True, use_base_loss=False)
    return on_one_logit(scene, losses.ClDiceLoss(iterations=iterations), peer, close_but_for_ties)


@case("topolosses", needs="topolosses", scenes=("cells", "noise"), peer_up_to=2048)
def cldice_3_iterations(scene: Scene) -> Race:
    return _cldice(scene, 3)


@case("topolosses", needs="topolosses", scenes=ONE, peer_up_to=2048)
def cldice_10_iterations(scene: Scene) -> Race:
    return _cldice(scene, 10)


@case("MONAI", needs="monai", scenes=ONE, peer_up_to=2048)
def cldice_against_monai(scene: Scene) -> Race:
    from monai.losses import SoftclDiceLoss

    return on_one_logit(
        scene, losses.ClDiceLoss(), SoftclDiceLoss(3, smooth=1e-12, sigmoid=True), close_but_for_ties
    )


@case("SciPy", scenes=LABELS)
def signed_distance(scene: Scene) -> Race:
    mask, depth = scene.truth, ndimage.distance_transform_edt
    return Race(lambda: weights.signed_distance(mask), lambda: np.where(mask, 1 - depth(mask), depth(~mask)))


@case("scikit-image and SciPy", scenes=LABELS)
def skeleton_tube(scene: Scene) -> Race:
    mask = scene.truth
    return Race(
        lambda: weights.skeleton_tube(mask),
        lambda: ndimage.binary_dilation(morphology.skeletonize(mask), iterations=2) & mask,
    )
