import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wherewhat.incidents import Stills
from wherewhat.incidents.stills import median
from wherewhat.video import from_jpeg


@given(st.integers(1, 7), st.integers(0, 1000))
def test_the_median_is_the_middle_of_the_sorted_values(count, seed):
    pictures = np.random.default_rng(seed).integers(0, 256, (count, 3, 4, 5), np.uint8)
    untouched = pictures.copy()
    assert (median(list(pictures)) == np.sort(pictures, 0)[count // 2]).all()
    assert (pictures == untouched).all()


def stills_of(draw, captions=()):
    stills, made = Stills(np.reshape(captions, (-1, 4))), []
    for frame in range(120):
        planes = np.full((3, 40, 130), 128, np.uint8)
        draw(planes[0], frame)
        made += stills.add(planes, frame / 10)
    return made + stills.close()


def test_what_passes_is_left_out_and_costs_no_picture():
    def passing(luma, frame):
        luma[10:30, frame : frame + 8] = 0

    first, *later = stills_of(passing)
    assert from_jpeg(first.picture).min() > 120
    assert [still[::2] for still in later] == [(3, b""), (6, b""), (9, b"")]


def test_a_change_is_a_new_picture_unless_it_is_in_a_caption():
    def appearing(luma, frame):
        luma[10:20, 10:20] = 128 * (frame < 60)

    assert [bool(still.picture) for still in stills_of(appearing)] == [True, False, True, False]
    assert not any(still.picture for still in stills_of(appearing, [5, 5, 40, 25])[1:])
