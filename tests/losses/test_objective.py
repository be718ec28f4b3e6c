"""Recipes as modules: their terms' weights and start times, and the checks on what they are given."""

import numpy as np
import pytest
import torch
from PIL import Image

from topotrial import losses
from topotrial.errors import UserError
from topotrial.losses.term import Batch

LOGITS = torch.randn(2, 2, 8, 8, generator=torch.Generator().manual_seed(0))
MASK = torch.eye(8, dtype=torch.bool).expand(2, 8, 8)


def test_the_loss_is_the_weighted_sum_of_the_terms_that_are_on():
    loss = losses.build("ce_dice", {"dice.weight": 3, "dice.start": 0.4})
    ce, dice = torch.nn.functional.cross_entropy(LOGITS, MASK.long()), losses.DiceLoss()(LOGITS, MASK)
    torch.testing.assert_close(loss.parts(LOGITS, MASK, progress=0.39), {"ce": ce})
    for progress in (0.4, None):
        torch.testing.assert_close(loss.parts(LOGITS, MASK, progress=progress), {"ce": ce, "dice": 3 * dice})
        torch.testing.assert_close(loss(LOGITS, MASK, progress=progress), ce + 3 * dice)


def test_with_no_term_on_the_loss_is_zero_and_backward_works():
    logits = LOGITS.clone().requires_grad_()
    value = losses.build("ce", {"ce.start": 0.5})(logits, MASK, progress=0)
    value.backward()
    assert value == 0
    assert not logits.grad.any()


def test_a_term_of_weight_zero_asks_for_no_maps():
    assert list(losses.build("skeleton_recall").label_maps) == ["skeleton_tube"]
    assert not losses.build("skeleton_recall", {"recall.weight": 0}).label_maps


def test_maps_are_named_by_their_options_and_marked_if_local():
    assert losses.build("wce").label_maps.keys() != losses.build("wce", {"wce.w0": 3}).label_maps.keys()
    assert (losses.build("abw").local_maps, losses.build("wce").local_maps) == ({"abw_weights_2"}, set())


def test_a_map_that_is_brought_along_is_used_and_checked():
    even = {"balance": torch.ones(2, 8, 8)}
    torch.testing.assert_close(losses.build("bce")(LOGITS, MASK, maps=even), losses.build("ce")(LOGITS, MASK))
    with pytest.raises(UserError, match=r"'balance' has shape \(8, 8\)"):
        losses.build("bce")(LOGITS, MASK, maps={"balance": torch.ones(8, 8)})


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("cl_dice", {}, "no recipe 'cl_dice'. Did you mean 'cldice'"),
        ("missing.yaml", {}, "missing.yaml: No such file"),
        ("cldice", {"cldice.iteration": 5}, "no option 'iteration'. Did you mean 'iterations'"),
        ("cldice", {"cldice.iterations": -1}, "Term 'cldice' of clDice: .* is -1. Make it at least 0"),
        ("tversky", {"tversky.beta": 7}, "at least 0 and at most 1"),
    ],
)
def test_mistakes_in_building_are_named(name, changes, message):
    with pytest.raises(UserError, match=message):
        losses.build(name, changes)


def test_a_mask_from_a_one_bit_image_counts_true_as_one():
    image = np.array(Image.fromarray(MASK[0].numpy()))
    target = torch.from_numpy(image).expand(2, 8, 8)
    assert losses.build("ce_dice")(LOGITS, target) == losses.build("ce_dice")(LOGITS, MASK)


@pytest.mark.parametrize("index", [255, -100])
def test_an_ignore_index_is_allowed_where_it_is_ignored(index):
    target = torch.tensor([[[0, 1, index]]])
    assert Batch(torch.zeros(1, 2, 1, 3), target, ignore=target == index).truth.tolist() == [[[0, 1, 0]]]
    with pytest.raises(UserError, match=str(index)):
        Batch(torch.zeros(1, 2, 1, 3), target)


@pytest.mark.parametrize(
    ("logits", "target", "message"),
    [
        (LOGITS, MASK * 0.9, "values 0, 0.9"),
        (LOGITS, torch.full((2, 8, 8), torch.nan), "values nan"),
        (LOGITS, MASK.numpy(), "target must be a tensor, not ndarray"),
        (MASK[:, None].long(), MASK, "floating-point tensor, not torch.int64"),
    ],
)
def test_other_inputs_are_refused(logits, target, message):
    with pytest.raises(UserError, match=message):
        losses.DiceLoss()(logits, target)


@pytest.mark.parametrize("name", ["ce_dice", "focal", "graphcuts", "lovasz", "margin", "rmi", "scnp"])
def test_with_a_boolean_target_no_value_is_read_back(name):
    # Meta tensors hold no values, so anything that would wait for a GPU raises.
    logits, mask = LOGITS.to("meta").requires_grad_(), MASK.to("meta")
    batch = Batch(logits, mask, ignore=mask, class_counts=(9, 1))
    sum(term.compute(batch) for term in losses.build(name).terms.values()).backward()
    assert logits.grad.shape == LOGITS.shape
