import multiprocessing
import threading

import numpy as np
import pytest
import torch

from topotrial.losses.term import per_image

IMAGES = [np.full((256, 256), value) for value in range(7)]


@pytest.fixture(autouse=True)
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def corners_by_two_threads():
    meeting = threading.Barrier(2, timeout=20)

    def corner(image):
        if image[0, 0] < 2:
            meeting.wait()
        return int(image[0, 0])

    return per_image(corner, IMAGES)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_images_run_side_by_side_and_keep_their_order_also_after_a_fork():
    assert corners_by_two_threads() == list(range(7))
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply(corners_by_two_threads) == list(range(7))


@pytest.mark.parametrize("failing", [0, 1, 6])
def test_an_error_on_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        per_image(lambda image: 1 // (int(image[0, 0]) - failing), IMAGES)
