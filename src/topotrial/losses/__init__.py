"""Segmentation losses as torch modules: ``build`` makes a recipe's, and each term is a class too.

>>> import torch
>>> build("ce")(torch.zeros(1, 2, 8, 8), torch.zeros(1, 8, 8))
tensor(0.6931)
"""

from topotrial.losses.bort import BoRTLoss
from topotrial.losses.centreline import CbDiceLoss, ClCELoss, ClDiceLoss, SkeletonRecallLoss
from topotrial.losses.energy import EnergyClassLoss, EnergyRegressionLoss, SkeletonScaleLoss
from topotrial.losses.neighbours import GraphCutsLoss, RMILoss, SCNPLoss
from topotrial.losses.objective import Objective, build, names
from topotrial.losses.overlap import DiceLoss, GeneralizedDiceLoss, LovaszLoss, TverskyLoss
from topotrial.losses.persistence import BettiMatchingLoss, PersistenceLoss
from topotrial.losses.pixelwise import CrossEntropyLoss, FocalLoss, MarginLoss, Poly1Loss
from topotrial.losses.skeaw import SkeawLoss
from topotrial.losses.topograph import TopographLoss
from topotrial.losses.warp import WarpLoss
from topotrial.losses.weighted import (
    ABWLoss,
    BalancedCrossEntropyLoss,
    BoundaryLoss,
    EPDWLoss,
    RRWLoss,
    WeightedCrossEntropyLoss,
)

__all__ = [
    "ABWLoss",
    "BalancedCrossEntropyLoss",
    "BettiMatchingLoss",
    "BoRTLoss",
    "BoundaryLoss",
    "CbDiceLoss",
    "ClCELoss",
    "ClDiceLoss",
    "CrossEntropyLoss",
    "DiceLoss",
    "EPDWLoss",
    "EnergyClassLoss",
    "EnergyRegressionLoss",
    "FocalLoss",
    "GeneralizedDiceLoss",
    "GraphCutsLoss",
    "LovaszLoss",
    "MarginLoss",
    "Objective",
    "PersistenceLoss",
    "Poly1Loss",
    "RMILoss",
    "RRWLoss",
    "SCNPLoss",
    "SkeawLoss",
    "SkeletonRecallLoss",
    "SkeletonScaleLoss",
    "TopographLoss",
    "TverskyLoss",
    "WarpLoss",
    "WeightedCrossEntropyLoss",
    "build",
    "names",
]
