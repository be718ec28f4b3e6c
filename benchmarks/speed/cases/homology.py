"""The persistence losses, Topograph, Warp, and the Betti matching error."""

import time
from functools import partial

import torch
from torch import nn
from torch.nn import functional

from benchmarks.speed.race import Race, case, close, on_two_threads, step, tensors
from benchmarks.speed.scenes import Scene
from tests.oracles import homology as oracle
from topotrial import losses, topology

TOPOLOSSES = {"peer": "topolosses 0.2.0", "needs": "topolosses", "peer_up_to": 1024}


def _against_topolosses(scene: Scene, ours: nn.Module, name: str) -> Race:
    import topolosses.losses

    peer = getattr(topolosses.losses, name)(alpha=1, softmax=True, use_base_loss=False)
    logits, target = tensors(scene)
    one_hot = torch.stack([~target, target], 1).float()
    return Race(
        step(partial(ours, target=target), logits), step(partial(peer, target=one_hot), logits), _agree
    )


def _agree(ours: tuple, theirs: tuple) -> bool:
    """Equal values and gradient norms: where probabilities tie, either pixel may take the gradient."""
    return close([ours[0], ours[1].norm()], [theirs[0], theirs[1].norm()])


# The peer's time grows with the cube of the number of objects: it takes minutes on grains at 1024².
@case(**TOPOLOSSES, except_on={"grains": 512})
def hu(scene: Scene) -> Race:
    return _against_topolosses(scene, losses.PersistenceLoss(relative=False), "HutopoLoss")


@case(**TOPOLOSSES)
def betti_matching(scene: Scene) -> Race:
    return _against_topolosses(scene, losses.BettiMatchingLoss(), "BettiMatchingLoss")


# The peer's memory grows with the square of the number of pieces.
@case(**{**TOPOLOSSES, "peer_up_to": 512}, except_on={"noise": 128})
def topograph(scene: Scene) -> Race:
    return _against_topolosses(scene, losses.TopographLoss(), "TopographLoss")


@case("SciPy, pixel by pixel", peer_up_to=512)
def warp(scene: Scene) -> Race:
    logits, target = tensors(scene)

    def plain(leaf: torch.Tensor) -> torch.Tensor:
        critical = torch.from_numpy(oracle.warp_critical_pixels(scene.prediction, scene.truth))
        return (functional.cross_entropy(leaf, target.long(), reduction="none") * critical).mean()

    return Race(step(partial(losses.WarpLoss(), target=target), logits), step(plain, logits))


@case("a plain sweep of every cell", peer_up_to=128)
def betti_matching_error(scene: Scene) -> Race:
    masks = scene.prediction, scene.truth
    return Race(
        lambda: topology.betti_matching_error(*masks),
        lambda: oracle.betti_matching_loss(*masks, connectivity=8, relative=True, ties="owner"),
    )


@case("ours on one thread, by the wall clock", scenes=("cells",))
def betti_matching_on_two_threads(scene: Scene) -> Race:
    logits, target = tensors(scene, batch=8 if scene.truth.size <= 1024**2 else 2)
    run = step(partial(losses.build("betti_matching"), target=target), logits)
    return Race(on_two_threads(run), run, clock=time.perf_counter)
