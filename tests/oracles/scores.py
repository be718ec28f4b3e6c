"""The scores, written plainly from their definitions with SciPy, scikit-image and scikit-learn."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import directed_hausdorff
from skimage import measure, metrics, morphology
from sklearn.metrics import adjusted_rand_score

SQUARE = np.ones((3, 3), bool)


def objects(mask):
    return ndimage.label(~mask)[0]


def ids(labels):
    return np.setdiff1d(labels, [0])


def thin(mask):
    return morphology.skeletonize(mask, method="lee")


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


def vi(prediction, truth):
    split, merge = metrics.variation_of_information(truth, prediction)
    return {"vi": split + merge, "vi_split": split, "vi_merge": merge}


def mean_average_precision(prediction, truth):
    best = []
    for label in ids(prediction):
        own = prediction == label
        ious = [(own & (truth == other)).sum() / (own | (truth == other)).sum() for other in ids(truth[own])]
        best.append(max(ious, default=0))
    hits = np.array([(np.array(best) > percent / 100).sum() for percent in range(50, 100, 5)])
    return np.mean(hits / (len(best) + len(ids(truth)) - hits))


def fair_scores(prediction, truth):
    """All but `betti_matching`, for two masks that each hold both classes."""
    nearest = ndimage.distance_transform_edt(prediction, return_distances=False, return_indices=True)
    regions, true = objects(prediction)[tuple(nearest)][~truth], objects(truth)[~truth]
    pieces = [measure.label(mask, connectivity=2).max() for mask in (prediction, truth)]
    holes = [n - measure.euler_number(mask, 2) for n, mask in zip(pieces, (prediction, truth), strict=True)]
    precision, recall = truth[thin(prediction)].mean(), prediction[thin(truth)].mean()
    directed = [ndimage.distance_transform_edt(~b)[a] for a, b in ((prediction, truth), (truth, prediction))]
    return vi(regions, true) | {
        "ari": adjusted_rand_score(true, regions),
        "map": mean_average_precision(regions, true),
        "betti0": abs(pieces[0] - pieces[1]),
        "betti1": abs(holes[0] - holes[1]),
        "dice": dice(prediction, truth),
        "cldice": 2 * precision * recall / (precision + recall),
        "hausdorff": metrics.hausdorff_distance(prediction, truth),
        "hd95": max(np.percentile(distances, 95) for distances in directed),
    }


def closed_objects(labels):
    covered = np.zeros(labels.shape, bool)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box:
            window = tuple(slice(max(side.start - 6, 0), side.stop + 6) for side in box)
            grown = ndimage.maximum_filter(labels[window] == label, 4, mode="nearest")
            covered[window] |= ndimage.minimum_filter(grown, 4, mode="nearest")
    return covered


def paper_scores(prediction, truth):
    prediction = ndimage.binary_dilation(prediction, SQUARE)
    masks = [ndimage.binary_dilation(thin(mask), SQUARE)[5:-5, 5:-5] for mask in (prediction, truth)]
    scores = vi(*(objects(mask)[~masks[0] & ~masks[1]] for mask in masks))
    predicted, true = (objects(np.pad(mask[1:-1, 1:-1], 1, constant_values=True)) for mask in masks)
    scores["map"] = mean_average_precision(predicted, true)
    scores["ari"] = adjusted_rand_score(true.ravel(), predicted.ravel())
    predicted, true = ~closed_objects(predicted), ~closed_objects(true)
    scores["dice"] = (dice(predicted, true) + dice(~predicted, ~true)) / 2
    pieces = (np.bincount(ndimage.label(predicted, SQUARE)[0].ravel())[1:] > 30).sum()
    regions = (np.bincount(objects(predicted).ravel())[1:] > 20).sum()
    scores["betti0"] = abs(pieces - ndimage.label(true, SQUARE)[1])
    scores["betti1"] = abs(regions - objects(true).max())
    return scores | {"betti": scores["betti0"] + scores["betti1"]}


def hausdorff(a, b):
    return max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0])


def object_scores(prediction, truth):
    """The challenge's three scores of one image with objects on both sides."""
    dices, distances, hits = [], [], 0
    for own, other in ((prediction, truth), (truth, prediction)):
        pixels = {label: np.argwhere(other == label) for label in ids(other)}
        rows = []
        for label in ids(own):
            mask = own == label
            points, met = np.argwhere(mask), other[mask & (other != 0)]
            if len(met):
                partner = np.bincount(met).argmax()
                rows.append((len(points), dice(mask, other == partner), hausdorff(points, pixels[partner])))
                hits += own is prediction and (met == partner).sum() > len(pixels[partner]) / 2
            else:
                rows.append((len(points), 0, min(hausdorff(points, rival) for rival in pixels.values())))
        areas, overlap, distance = np.transpose(rows)
        dices.append(np.average(overlap, weights=areas))
        distances.append(np.average(distance, weights=areas))
    return {
        "object_f1": 2 * hits / (len(ids(prediction)) + len(ids(truth))),
        "object_dice": np.mean(dices),
        "object_hausdorff": np.mean(distances),
    }
