from pathlib import Path

import pytest

from topotrial.data.pairing import pair_files
from topotrial.errors import UserError


def paths(folder, names):
    return [Path(folder, name) for name in names.split(",")]


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        ("z9.png,z10.png", "z9.TIF,Z10.png"),
        ("1.png,1_2.png", "1_mask.png,1_2_mask.png"),
        ("a_img.png,b_img.png", "a-gt.png,b-gt.png"),
        ("img_1.png,img_2.png", "mask_1.png,mask_2.png"),
        ("t1.tif,t2.tif", "man_seg1.tif,man_seg2.tif"),
        ("21_training.tif,22_training.tif", "21_manual1.gif,22_manual1.gif"),
        ("caf\u00e9 1.png,caf\u00e9 2.png", "cafe\u0301 1_anno.png,cafe\u0301 2_anno.png"),
        ("p1/1.png,p2/1.png", "p1/1.png,p2/1.png"),
        ("train-input.tif", "seg.tif"),
    ],
)
def test_conventions(images, labels):
    images, labels = paths("images", images), paths("labels", labels)
    pairing = pair_files(images[::-1], labels)
    assert [pair[1:] for pair in pairing.pairs] == list(zip(images, labels, strict=True))
    assert not pairing.lone_images + pairing.lone_labels


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        ("a.jpg,a_anno.png,b.jpg,b_anno.png", {}),
        ("a_raw.png,a_seg.png,b_raw.png,b_seg.png", {}),
        ("a.png,a_x.png,b.png,b_x.png", {"label_names": "*_x"}),
        ("a_x.png,a.png,b_x.png,b.png", {"image_names": "*_x"}),
    ],
)
def test_one_folder(names, settings):
    files = paths("both", names)
    assert [path for pair in pair_files(files, files, **settings).pairs for path in pair[1:]] == files


def test_leftovers_are_listed():
    pairing = pair_files(paths("i", "a.png,b.png,c.png"), paths("l", "a_mask.png,b_mask.png,d_mask.png"))
    assert (pairing.lone_images, pairing.lone_labels) == (paths("i", "c.png"), paths("l", "d_mask.png"))


def test_doubts_are_raised():
    images, labels = paths("i", "a.png,b.png"), paths("l", "a_ann.png,b_ann.png,a_bob.png,b_bob.png")
    with pytest.raises(UserError, match="'label_names'"):
        pair_files(images, labels)
    assert [pair.label for pair in pair_files(images, labels, label_names="*_bob").pairs] == labels[2:]
    with pytest.raises(UserError, match="Set 'label_names'"):
        pair_files(labels, labels)
    with pytest.raises(UserError, match=r"a.png and .*a.tif"):
        pair_files(paths("i", "a.png,a.tif,b.png"), paths("l", "a.png,b.png"))
