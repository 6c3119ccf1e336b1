import numpy as np
import pytest

from wherewhat.tracking.looks import BANDS, LOOK_SIZE, describe, unlikeness


def plain_look(planes, mask, box):
    along, down = (np.arange(8) + 0.5) / 8, (np.arange(4 * BANDS) + 0.5) / (4 * BANDS)
    columns = (box[0] + along * (box[2] - box[0])).astype(int).clip(0, mask.shape[1] - 1)
    rows = (box[1] + down * (box[3] - box[1])).astype(int).clip(0, mask.shape[0] - 1)
    luma, blue, red = planes[:, rows[:, None], columns].astype(float)
    values = np.stack([np.sqrt(luma) / 1.2, (blue - 128) / 4, (red - 128) / 4])
    weights = (along * (1 - along) * np.where(mask[rows[:, None], columns], 1, 0.02)).reshape(BANDS, -1)
    return ((values.reshape(3, BANDS, -1) * weights).sum(2) / weights.sum(1)).T.ravel()


def test_looks_match_their_plain_form_inside_and_over_the_border():
    random = np.random.default_rng(0)
    planes, mask = random.integers(0, 256, (3, 40, 50), np.uint8), random.integers(0, 2, (40, 50), np.uint8)
    xyxy = np.float32(
        [[3.3, 4.1, 20.6, 33.4], [-9.2, -5.1, 11.3, 12.7], [41.1, 30.3, 70.2, 55], [7, 7, 7, 7]]
    )
    plain = [plain_look(planes, mask, box) for box in xyxy]
    np.testing.assert_allclose(describe(planes, mask, xyxy), plain, atol=1e-3)
    assert describe(planes, mask, xyxy[:0]).shape == (0, LOOK_SIZE)


def test_unlikeness_is_the_mean_square_difference():
    first, second = np.random.default_rng(0).normal(size=(2, LOOK_SIZE))
    assert unlikeness(first, second) == pytest.approx(((first - second) ** 2).mean())


def test_a_look_follows_the_object_and_not_the_ground():
    def look(colour, ground):
        planes, mask = np.full((3, 40, 20), ground, np.uint8), np.zeros((40, 20), np.uint8)
        planes[..., 5:15], mask[:, 5:15] = np.reshape(colour, (3, 1, 1)), 255
        return describe(planes, mask, np.float32([[0, 0, 20, 40]]))[0]

    red, blue = (80, 110, 170), (80, 170, 110)
    assert unlikeness(look(red, 100), look(red, 160)) < 1 < unlikeness(look(red, 100), look(blue, 100))
