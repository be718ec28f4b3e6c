"""Skea-Topo's ingredients in plain SciPy and scikit-image, one object at a time."""

import numpy as np
from scipy import ndimage
from skimage import morphology


def skeletonize(labels, method="lee"):
    labels = np.asarray(labels).astype(int)
    skeleton = np.zeros(labels.shape, bool)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box:
            skeleton[box] |= morphology.skeletonize(labels[box] == label, method=method)
    return skeleton


def distance_to(mask):
    return ndimage.distance_transform_edt(~mask) if mask.any() else np.full(mask.shape, np.inf)


def two_nearest(labels):
    first, second = np.full((2, *labels.shape), np.inf)
    for label in np.unique(labels[labels != 0]):
        distance = distance_to(labels == label)
        first, second = np.minimum(first, distance), np.minimum(second, np.maximum(first, distance))
    return first, second


def dilate(mask):
    return ndimage.binary_dilation(mask, np.ones((3, 3)))


def grow(mask, seeds):
    labels = ndimage.label(mask)[0]
    return np.isin(labels, labels[mask & seeds])


def skeletons(mask):
    return skeletonize(mask), skeletonize(ndimage.label(~mask)[0])


def critical_pixels(prediction, truth, true_skeletons):
    true_boundary, true_objects = true_skeletons
    boundary, objects = skeletons(prediction)
    missed, added, near_truth = truth & ~prediction, prediction & ~truth, dilate(truth)
    tfn = grow(missed, dilate(objects) | (true_boundary & ~dilate(prediction)))
    tfp = ((added & dilate(true_objects)) | grow(added, boundary & ~near_truth)) & ~near_truth
    return tfn, tfp


def skeaw_maps(mask, object_map="code"):
    """For a mask with both classes."""
    labels, count = ndimage.label(~mask)
    d1, d2 = two_nearest(labels)
    boundary = np.maximum(0, 2 - (d1 + (d2 if count > 1 else d1)) / (2 * d1.max())) * mask

    objects = np.zeros(mask.shape)
    depth, rim = ndimage.distance_transform_edt(~mask, return_indices=True)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        inside = labels[box] == label
        skeleton = morphology.skeletonize(inside, method="lee")
        s, (rows, columns) = ndimage.distance_transform_edt(~skeleton, return_indices=True)
        if object_map == "code":
            values = np.maximum(0, 1 - s / depth[box][rows, columns])
        else:
            values = depth[box] / np.hypot(
                rim[0][box] - rows - box[0].start, rim[1][box] - columns - box[1].start
            )
        objects[box][inside] = values[inside]
    return boundary, objects
