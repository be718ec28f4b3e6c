"""The public scoring functions: they check their inputs and pick the protocol."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from topotrial.errors import UserError, suggest
from topotrial.metrics.fair import fair_scores
from topotrial.metrics.objects import object_parts
from topotrial.metrics.paper import paper_scores, vi_off_boundaries
from topotrial.metrics.pooling import POOLED, aggregate
from topotrial.metrics.segmentation import Segmentation
from topotrial.study.scores import score_names
from topotrial.topology.images import as_labels


def boundary_scores(
    prediction: ArrayLike,
    truth: ArrayLike,
    protocol: str = "fair",
    *,
    ignore: ArrayLike | None = None,
    only: str | None = None,
) -> dict[str, float]:
    """Score a predicted network of boundaries against the true one.

    Parameters
    ----------
    prediction, truth
        H×W. A boolean array is a mask, True on the boundary. An integer array is a label image: one id
        per object, and the boundary is id 0 and wherever two objects meet.
    protocol
        ``"fair"``, or ``"paper"`` for the scores of the code released with Skea-Topo.
    ignore
        H×W, True where pixels count in no score. For ``"fair"`` only.
    only
        Compute this one score.

    Returns
    -------
    dict
        Unscaled scores by name, in table order.

    Examples
    --------
    A gap in the only wall merges two equal rooms, which costs one bit and little Dice.

    >>> truth = np.zeros((20, 21), bool)
    >>> truth[:, 10] = True
    >>> prediction = truth.copy()
    >>> prediction[9, 10] = False
    >>> scores = boundary_scores(prediction, truth)
    >>> scores["vi_merge"], scores["betti0"], round(scores["dice"], 2)
    (1.0, 1.0, 0.97)
    """
    images = _checked(prediction, truth)
    labelled = [image for image in images if image.dtype != bool]
    if not any(map(_has_several_ids, labelled)) and any(0 in image and image.any() for image in labelled):
        raise UserError(
            "An integer image of 0 and one other value may be a boundary mask or a single object. Pass"
            " booleans, True on the boundary: `image != 0` for a mask, `image == 0` for an object."
        )
    return image_scores(*images, "boundaries", protocol, ignore=ignore, only=only)


def object_scores(predictions: Sequence[ArrayLike], truths: Sequence[ArrayLike]) -> dict[str, float]:
    """The GlaS challenge's scores of a set of images, with the objects of all images pooled.

    Parameters
    ----------
    predictions, truths
        Two lists of H×W label images. An object is the pixels of one non-zero id; nothing is relabelled.

    Returns
    -------
    dict
        ``object_f1``, ``object_dice`` and ``object_hausdorff``; the stricter ``object_f1_iou``; and the
        means over images ``image_f1``, ``image_dice`` and ``image_hausdorff``.

    Examples
    --------
    >>> scores = object_scores([[[7, 7, 7, 0, 0]]], [[[1, 1, 1, 1, 1]]])
    >>> scores["object_f1"], scores["object_dice"], scores["object_hausdorff"]
    (1.0, 0.75, 2.0)
    """
    if len(predictions) != len(truths) or not len(truths):
        raise UserError(
            f"Found {len(predictions)} predictions and {len(truths)} truths. Pass two lists of label images,"
            " equally long and not empty."
        )
    rows = [image_scores(*pair, "objects", "fair") for pair in zip(predictions, truths, strict=True)]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return {name: aggregate(columns, name) for name in score_names("objects", "fair")}


def image_scores(
    labels: ArrayLike,
    true_objects: ArrayLike,
    kind: str,
    protocol: str,
    *,
    ignore: ArrayLike | None = None,
    only: str | None = None,
) -> dict[str, float]:
    """One image's row of ``scores.csv``, from two label images of a dataset of this ``kind``.

    For ``"objects"`` the row also has the ``pool_`` parts that `pooling.aggregate` needs, with ``only`` too.
    The other arguments are those of `boundary_scores`.
    """
    names = score_names(kind, protocol)
    if only is not None:
        if only not in names:
            raise UserError(f"only: {only!r} is not a {protocol} score of {kind}. {suggest(only, names)}")
        names = (only,)
    prediction, truth = _checked(labels, true_objects)
    hidden = _hidden(ignore, truth.shape, protocol)
    if kind == "objects":
        if hidden is not None:
            prediction, truth = prediction * ~hidden, truth * ~hidden
        return _object_row(as_labels(prediction), as_labels(truth), names)
    predicted, true = Segmentation(prediction, hidden), Segmentation(truth, hidden)
    if protocol == "fair":
        scores = fair_scores(predicted, true, only)
    else:
        scores = paper_scores(predicted.boundary, true.boundary, only)
    return {name: float(scores[name]) for name in names}


def checkpoint_vi(labels: ArrayLike, true_objects: ArrayLike) -> float:
    """The VI by which the `paper` protocol picks a checkpoint: on the masks as they are, not redrawn."""
    masks = (Segmentation(image).boundary for image in _checked(labels, true_objects))
    return vi_off_boundaries(*masks)["vi"]


def _object_row(prediction: np.ndarray, truth: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    parts = object_parts(prediction, truth, distances=any("hausdorff" in name for name in names))
    # One image's score is that of a set of one.
    pooled = {name: name if name in POOLED else name.replace("image_", "object_") for name in names}
    return {name: aggregate(parts, score) for name, score in pooled.items()} | parts


def _checked(prediction: ArrayLike, truth: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    prediction, truth = np.asarray(prediction), np.asarray(truth)
    if prediction.shape != truth.shape or truth.ndim != 2 or not truth.size:
        raise UserError(
            f"The prediction has shape {prediction.shape} and the truth {truth.shape}. Pass two of one H×W."
        )
    return _mask_or_labels(prediction), _mask_or_labels(truth)


def _mask_or_labels(image: np.ndarray) -> np.ndarray:
    if image.dtype == bool:
        return image
    if image.dtype.kind == "i" and image.min() < 0:
        raise UserError(f"A label image holds the id {image.min()}. Use 0 for no object, and ids from 1.")
    return as_labels(image)


def _hidden(ignore: ArrayLike | None, shape: tuple[int, ...], protocol: str) -> np.ndarray | None:
    if ignore is None:
        return None
    hidden = np.asarray(ignore, bool)
    if hidden.shape != shape:
        raise UserError(f"ignore has shape {hidden.shape}. It must be that of the images, {shape}.")
    if not hidden.any():
        return None
    if protocol == "paper":
        raise UserError(
            "The paper protocol scores every pixel. Leave `ignore` out, or use the fair protocol."
        )
    return hidden


def _has_several_ids(labels: np.ndarray) -> bool:
    return bool(((labels != 0) & (labels != labels.max())).any())
