"""Values, gradients and masks from the authors' code for the topological losses, on generated inputs."""

import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "reference" / "topological"
INPUTS = np.load(FOLDER / "inputs.npz")
MAPS = np.load(FOLDER / "maps.npz")
LOSSES = json.loads((FOLDER / "losses.json").read_text())["losses"]


def masks(case):
    """The predicted and the true masks of a case, N×H×W each."""
    logits = INPUTS[f"{case}_logits"]
    return logits[:, 1] > logits[:, 0], INPUTS[f"{case}_target"] > 0
