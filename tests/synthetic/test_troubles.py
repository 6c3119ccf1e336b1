"""Rendered nuisances are repeatable, and strong enough to set off an alarm."""

import numpy as np
import pytest

from wherewhat.synthetic import NUISANCES, troubled

PICTURE = np.random.default_rng(0).integers(70, 150, (48, 64, 3), np.uint8)


def rendered(name, seed):
    return np.stack(list(troubled([PICTURE] * 90, 2, NUISANCES[name]((64, 48), 45, seed))))


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_follows_its_seed_and_changes_the_picture(name):
    pictures = rendered(name, 1)
    assert np.array_equal(pictures, rendered(name, 1))
    assert not np.array_equal(pictures, rendered(name, 2))
    assert np.abs(np.diff(pictures.astype(int), axis=0)).max() > 25
