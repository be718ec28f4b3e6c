import numpy as np

from topotrial.report import painting


def three_cells():
    labels = np.zeros((8, 23), np.int32)
    labels[:, :7], labels[:, 8:15], labels[:, 16:] = 1, 2, 3
    return labels


def test_a_merge_is_marked_on_the_missing_line_only():
    truth = three_cells()
    prediction = truth.copy()
    prediction[:, :15] = 1
    seams, merges = painting.joined(truth, prediction)
    assert merges == 1
    assert seams[:, 7].all()
    assert not seams[:, 9:].any()
    assert painting.joined(prediction, truth)[1] == 0


def test_a_shifted_line_and_a_speck_are_neither_split_nor_merge():
    truth = three_cells()
    prediction = np.roll(truth, 1, axis=1)
    prediction[:, 0], prediction[3, 3] = 1, 9
    for seams, count in (painting.joined(truth, prediction), painting.joined(prediction, truth)):
        assert (seams.any(), count) == (False, 0)


def test_each_object_gets_its_dice_with_its_partner():
    truth = three_cells()
    prediction = np.where(truth == 3, 0, truth)
    prediction[:4, :7] = 0
    marks = painting.object_marks(prediction, truth)
    assert [text for *_, text in marks] == ["1.00", "0.67"]
    assert [prediction[int(y * 8), int(x * 23)] for x, y, _ in marks] == [2, 1]
