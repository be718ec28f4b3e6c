"""The terms built on persistence, warping and Topograph's regions."""

from itertools import product

import numpy as np
import pytest
import torch
from scipy.special import expit

from tests.oracles import homology
from tests.oracles.topological_reference import INPUTS, LOSSES, MAPS
from topotrial.errors import UserError
from topotrial.losses import BettiMatchingLoss, PersistenceLoss, TopographLoss, WarpLoss, build

REFERENCES = {
    "hu_wasserstein": PersistenceLoss(relative=False),
    "hu_wasserstein_relative": PersistenceLoss(),
    "betti_matching_cpp": BettiMatchingLoss(),
    "warp_simple_fg8": WarpLoss(),
    "warp_simple_fg4": WarpLoss(connectivity=4),
    "warp_official_stable": WarpLoss(flip_test="released", scaling="released"),
    "topograph_conn8": TopographLoss(),
    "topograph_conn4": TopographLoss(connectivity=4),
}
FORMS = list(product([4, 8], [False, True]))
BARCODE_TERMS = {
    f"{term.__name__}-{connectivity}-{relative}": term(connectivity=connectivity, relative=relative)
    for term in (PersistenceLoss, BettiMatchingLoss)
    for connectivity, relative in FORMS
}
TERMS = {**BARCODE_TERMS, "warp": WarpLoss(), "topograph": TopographLoss()}
every_term = pytest.mark.parametrize("term", TERMS.values(), ids=TERMS)


def evaluate(term, logits, target, **keywords):
    """The value and the gradient, for N×H×W margins or N×2×H×W logits."""
    logits = torch.tensor(np.array(logits), requires_grad=True)
    value = term(logits[:, None] if logits.ndim == 3 else logits, torch.tensor(np.array(target)), **keywords)
    value.backward()
    return value.item(), logits.grad.numpy()


def ring():
    mask = np.pad(np.ones((10, 10), bool), 3)
    mask[4:12, 4:12] = False
    return mask


def confident(mask):
    return np.where(mask, 6.0, -6.0)


@pytest.mark.parametrize("case", "ab")
@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_values_and_gradients_equal_the_reference(name, case, dtype):
    value, gradient = evaluate(
        REFERENCES[name], INPUTS[f"{case}_logits"].astype(dtype), INPUTS[f"{case}_target"]
    )
    expected = MAPS[f"{case}_{name}_grad"]
    assert value == pytest.approx(LOSSES[name]["cases"][case]["value"], rel=1e-4)
    assert np.linalg.norm(gradient[:, 1] - expected) < 1e-4 * np.linalg.norm(expected)
    np.testing.assert_array_equal(gradient[:, 0], -gradient[:, 1])


@pytest.mark.parametrize("case", "ab")
def test_relative_betti_matching_differs_from_the_python_code_only_by_ties(case):
    value, _ = evaluate(BettiMatchingLoss(relative=True), INPUTS[f"{case}_logits"], INPUTS[f"{case}_target"])
    low, high = LOSSES["betti_matching_python_relative"]["cases"][case]["tie_range"]
    assert low * (1 - 1e-4) <= value <= high * (1 + 1e-4)


@pytest.mark.parametrize(("connectivity", "relative"), FORMS)
def test_the_persistence_loss_is_the_distance_between_the_diagrams_of_gudhi(connectivity, relative):
    term = PersistenceLoss(connectivity=connectivity, relative=relative)
    for index, (margin, truth) in enumerate(homology.random_pairs(100)):
        # Lowered logits make even the highest bar a poor partner.
        margin = margin.astype(float) - 8 * (index % 4 == 0)
        expected = homology.wasserstein_loss(expit(margin), truth, connectivity, relative)
        assert evaluate(term, [margin], [truth])[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("connectivity", "relative"), FORMS)
def test_betti_matching_equals_the_full_matching_of_cubical_complexes(connectivity, relative):
    term = BettiMatchingLoss(connectivity=connectivity, relative=relative)
    for margin, truth in homology.random_pairs(60, largest=11, seed=connectivity + relative):
        probability = expit(margin.astype(float))
        expected = homology.betti_matching_loss(probability, truth, connectivity, relative)
        expected += relative * 2 * (probability.max() - truth.max()) ** 2
        assert evaluate(term, [margin.astype(float)], [truth])[0] == pytest.approx(expected, abs=1e-9)


@every_term
def test_a_perfect_prediction_costs_nothing(term):
    for _, truth in homology.random_pairs(30, largest=24):
        assert evaluate(term, [5 * confident(truth)], [truth])[0] < 1e-9


@every_term
def test_the_term_alone_closes_a_gap(term):
    margin = confident(ring())
    margin[3, 7] = np.log(0.3 / 0.7)
    for _ in range(5):
        gradient = evaluate(term, [margin], [ring()])[1][0]
        margin -= 0.2 * gradient / np.abs(gradient).max()
    assert margin[3, 7] > 0


@every_term
@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (5, 4)])
def test_blank_images_have_finite_values_and_gradients(term, shape):
    dot = np.zeros(shape, bool)
    dot[shape[0] // 2, shape[1] // 2] = True
    targets = [np.zeros(shape, bool), np.ones(shape, bool), dot]
    for margin, target in product([np.zeros(shape), *(1e3 * confident(mask) for mask in targets)], targets):
        value, gradient = evaluate(term, [margin], [target])
        assert np.isfinite(value)
        assert np.isfinite(gradient).all()


@every_term
def test_a_false_ring_on_an_empty_label_is_pushed_down(term):
    empty = np.zeros_like(ring())
    value, gradient = evaluate(term, [confident(ring())], [empty])
    assert value > evaluate(term, [confident(empty)], [empty])[0] + 0.1
    assert gradient[0, ring()].sum() > 0


@every_term
def test_a_batch_is_the_mean_of_its_images(term):
    rng = np.random.default_rng(0)
    margins, targets = rng.normal(0, 2, (3, 37, 53)), rng.random((3, 37, 53)) < 0.4
    values, gradients = zip(
        *(evaluate(term, [m], [t]) for m, t in zip(margins, targets, strict=True)), strict=True
    )
    value, gradient = evaluate(term, margins, targets)
    assert value == pytest.approx(np.mean(values))
    np.testing.assert_allclose(3 * gradient, np.concatenate(gradients), atol=1e-12)
    assert all(edge.any() for edge in (gradient[:, -1], gradient[:, :, -1]))


@every_term
def test_diverged_logits_do_not_crash_the_kernels(term):
    margin = confident(ring())
    margin[::3, ::2], margin[1::3, ::4], margin[2::3, 1::4] = np.nan, np.inf, -np.inf
    assert evaluate(term, [margin], [ring()])[1].shape == (1, *margin.shape)


@pytest.mark.parametrize("term", [PersistenceLoss, BettiMatchingLoss, TopographLoss])
def test_per_pixel_values_do_not_grow_with_the_crop(term):
    margin = 5 * confident(ring())
    margin[3, 7] = -0.5
    small = evaluate(term(per_pixel=True), [margin], [ring()])[0]
    large = evaluate(term(per_pixel=True), [np.tile(margin, (2, 3))], [np.tile(ring(), (2, 3))])[0]
    assert large == pytest.approx(small)
    assert small == pytest.approx(evaluate(term(), [margin], [ring()])[0] / margin.size)


@pytest.mark.parametrize(("term", "bar"), [(PersistenceLoss, 0.5), (BettiMatchingLoss, 1.0)])
def test_a_diamond_is_one_ring_or_eight_dots(term, bar):
    diamond = np.abs(np.indices((7, 7)) - 3).sum(axis=0) == 2
    for connectivity, finite_bars in ((8, 1), (4, 7)):
        loss = term(connectivity=connectivity, relative=False)
        assert evaluate(loss, [5 * confident(diamond)], [0 * diamond])[0] == pytest.approx(bar * finite_bars)


def test_only_betti_matching_minds_where_a_ring_lies():
    here, there = np.pad(ring(), ((0, 0), (0, 16))), np.pad(ring(), ((0, 0), (16, 0)))
    assert evaluate(PersistenceLoss(relative=False), [5 * confident(here)], [there])[0] < 1e-9
    assert evaluate(BettiMatchingLoss(), [5 * confident(here)], [there])[0] == pytest.approx(2)


@pytest.mark.parametrize("recipe", ["warp", "hu", "betti_matching", "topograph"])
def test_a_recipes_weight_carries_across_crop_and_batch_sizes(recipe):
    margin = 5 * confident(ring())
    margin[3, 7] = -0.5

    def part(tiles):
        logits, target = (torch.tensor(np.tile(image, tiles)) for image in (margin, ring()))
        return build(recipe).parts(logits[:, None], target)[recipe].item()

    assert part((4, 2, 3)) == pytest.approx(part((1, 1, 1)))
    assert part((1, 1, 1)) > 1e-3


def test_an_unknown_scaling_is_named():
    with pytest.raises(UserError, match="scaling is 'sum'"):
        WarpLoss(scaling="sum")
