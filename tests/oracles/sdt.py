"""The skeleton-aware distance transform and its decoders, object by object, with SciPy and scikit-image."""

import numpy as np
from scipy import ndimage
from skimage import measure, morphology, segmentation


def sdt(labels, alpha=0.8, thinning="lee", smooth=True):
    pieces = measure.label(labels, connectivity=2)
    energy = np.full(labels.shape, -1.0)
    for label, box in enumerate(ndimage.find_objects(pieces), 1):
        window = tuple(slice(max(side.start - 17, 0), side.stop + 17) for side in box)
        rest = ndimage.label(pieces[window] != label)[0]
        own = (rest == 0) | (np.bincount(rest.ravel()) <= 15)[rest]
        if own.all():
            return sdt(np.pad(labels, 2), alpha, thinning, smooth)[2:-2, 2:-2]
        core = own
        for _ in range(2 if smooth else 0):
            core = ndimage.gaussian_filter(core.astype(float), 2, mode="nearest") > 0.5
        skeleton = morphology.skeletonize(core & own if core.sum() > 32 else own, method=thinning)
        depth = ndimage.distance_transform_edt(own)
        to_skeleton = ndimage.distance_transform_edt(~skeleton if skeleton.any() else depth < depth.max())
        values = (depth / (depth + to_skeleton + 1e-6)) ** alpha
        energy[window] = np.maximum(energy[window], np.where(own, values, -1))
    return energy


def decode_sdt(energy, threshold=0.7):
    return segmentation.watershed(-energy, measure.label(energy > threshold, connectivity=2), mask=energy > 0)


def decode_scales(skeleton, scales):
    pieces = measure.label(skeleton, connectivity=2)
    labels, best = np.zeros_like(pieces), np.zeros(pieces.shape)
    rows, columns = np.indices(pieces.shape)
    for y, x in np.argwhere(skeleton):
        claim = scales[y, x] - np.sqrt((rows - y) ** 2 + (columns - x) ** 2)
        labels[claim > best] = pieces[y, x]
        best = np.maximum(best, claim)
    return labels
