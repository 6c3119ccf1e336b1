"""From scored poses to final boxes: suppression, and weighing templates against blobs."""

from dataclasses import replace

import numpy as np
import pytest
from detection.plain import random_component
from scipy.special import expit

from wherewhat.boxes import areas, centres, clipped, from_centres, overlaps, sizes, touches_border
from wherewhat.detection import candidates, fusion
from wherewhat.detection.candidates import CROWDED, FILL, FRESH, MARGIN, SURPRISE, Candidates
from wherewhat.detection.scores import blob_evidence, probabilities
from wherewhat.detection.search import Templates, _corrected
from wherewhat.detection.settings import Settings
from wherewhat.motion import Blobs, Scenery
from wherewhat.motion.blobs import find_blobs

SIZE = (96, 64)
PERSON, NEIGHBOUR, PAIR = (20, 10, 32, 42), (32, 10, 44, 42), (20, 10, 44, 42)


def random_boxes(random, count):
    return np.float32(from_centres(random.uniform(0, SIZE, (count, 2)), random.uniform(12, 30, (count, 2))))


def inside(box):
    left, top, right, bottom = np.floor(np.add(box, 0.5)).astype(int)
    mask = np.zeros(SIZE[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


def fused(templates, blobs, solidity=0.7):
    """The sure boxes and their scores. Each argument maps boxes to their chances."""
    xyxy, blob_xyxy = (np.float32(list(each)).reshape(-1, 4) for each in (templates, blobs))
    labels = np.zeros(SIZE[::-1], np.int32)
    for number, box in enumerate(blob_xyxy, 1):
        labels[inside(box)] = number
    found = Candidates(xyxy, np.zeros((len(xyxy), 5), np.float32), areas(xyxy))
    blank = np.zeros((3, *labels.shape), np.float32)
    regions = find_blobs(np.uint8(255) * (labels > 0), blank.astype(np.uint8), blank)
    solidity = np.full(len(blobs), solidity, np.float32)
    regions = replace(regions, labels=labels, xyxy=blob_xyxy, area=areas(blob_xyxy), solidity=solidity)
    chance, blob_chance = (np.float64(list(each.values())) for each in (templates, blobs))
    boxes, scores, _ = fusion.fuse(found, chance, regions, blob_chance)
    return boxes[scores >= 0.5], scores[scores >= 0.5]


def test_the_overlap_of_two_boxes_is_that_of_the_table():
    xyxy = random_boxes(np.random.default_rng(0), 20)
    np.testing.assert_allclose(
        [[candidates.overlap(a, b) for b in xyxy] for a in xyxy], overlaps(xyxy, xyxy), 1e-4
    )


@pytest.mark.parametrize("same", [0.3, 0.5])
def test_suppression_matches_its_plain_form(same):
    random = np.random.default_rng(0)
    whole = random_boxes(random, 20).repeat(5, 0) + np.float32(random.normal(0, 1.5, (100, 4)))
    boxes, scores = clipped(whole, SIZE), np.float32(np.sort(random.normal(size=100))[::-1])
    moving, prior = random.random(SIZE[::-1]) < 0.6, np.float32([12, 0.02, 0.2, 0.3, 14, 50])
    shapes = (
        np.zeros(100, np.int64),
        prior[None],
        np.ones(1, np.int64),
        np.float32([[2, 6]]),
        np.float32([0.6]),
    )
    kept, evidence, pixels = candidates._suppress(whole, boxes, scores, *shapes, np.uint8(255) * moving, same)
    left, claimed, table = np.arange(100), np.zeros_like(moving), overlaps(boxes, boxes)
    for number, (box, facts) in enumerate(zip(kept, evidence, strict=True)):
        row, tall = left[0], np.clip(prior[:3] @ [1, box[::2].mean(), box[3]], *prior[4:])
        assert facts[MARGIN] == scores[row]
        assert pixels[number] == pytest.approx(0.6 * min(areas(box), tall**2 / 3), rel=1e-4)
        voters, left = left[table[row, left] > 0.6], left[table[row, left] <= same]
        assert box == pytest.approx(np.average(boxes[voters], 0, np.exp(3 * scores[voters])), abs=1e-3)
        own = inside(box) & moving
        assert facts[FILL] == pytest.approx(moving[inside(box)].mean())
        assert facts[FRESH] == pytest.approx(1 - claimed[own].mean())
        assert facts[CROWDED] == pytest.approx(overlaps(box[None], kept[:number]).max(initial=0), abs=1e-5)
        usual = max(prior[:3] @ [1, whole[row, ::2].mean(), whole[row, 3]], prior[4])
        deviations = np.log(np.ptp(whole[row, 1::2]) / usual) / prior[3]
        assert facts[SURPRISE] == pytest.approx(min(deviations**2 / 4, 4), abs=1e-4)
        claimed |= own
    assert len(left) == 0 and len(kept) < 60


def test_pixel_counts_match_their_plain_form():
    random = np.random.default_rng(0)
    xyxy, counts = clipped(random_boxes(random, 15), SIZE), random.random(15) < 0.6
    labels = random.integers(0, 4, SIZE[::-1], np.int32)
    held, covered = fusion._count_pixels(xyxy, counts, labels, 3)
    assert np.array_equal(held, [np.bincount(labels[inside(box)], minlength=4)[1:] for box in xyxy])
    assert np.array_equal(covered, np.bincount(labels[np.any([inside(b) for b in xyxy[counts]], 0)])[1:])


@pytest.mark.parametrize(
    ("templates", "blobs", "wanted"),
    [
        pytest.param({}, {}, [], id="nothing"),
        pytest.param({}, {PAIR: 0.95}, [PAIR], id="a shape that no template knows"),
        pytest.param({}, {PAIR: 0.2}, [], id="a doubtful blob"),
        pytest.param({PERSON: 0.95}, {}, [PERSON], id="a template with no blob"),
        pytest.param({(16, 4, 36, 48): 0.9}, {PERSON: 0.95}, [PERSON], id="the blob has the better box"),
        pytest.param({PERSON: 0.95, NEIGHBOUR: 0.9}, {PAIR: 0.95}, [PERSON, NEIGHBOUR], id="two who touch"),
        pytest.param(
            {PERSON: 0.95}, {(20, 10, 32, 24): 0.8, (20, 27, 32, 42): 0.8}, [PERSON], id="one who fell apart"
        ),
        pytest.param({PERSON: 0.6}, {(10, 5, 90, 50): 0.99}, [(10, 5, 90, 50)], id="part of a larger thing"),
    ],
)
def test_fusion_by_cases(templates, blobs, wanted):
    boxes, _ = fused(templates, blobs)
    assert len(boxes) == len(wanted)
    assert (overlaps(np.float32(wanted).reshape(-1, 4), boxes).max(1, initial=0) > 0.9).all()


def test_a_solid_blob_is_split_only_by_very_sure_templates():
    for chance, solidity, count in ((0.75, 0.7, 2), (0.75, 1, 1), (0.995, 1, 2)):
        assert len(fused({PERSON: chance, NEIGHBOUR: chance}, {PAIR: 0.95}, solidity)[0]) == count


def test_agreement_is_surer_than_either_alone():
    assert fused({PERSON: 0.6}, {PERSON: 0.6})[1].item() > 0.65


def test_compiled_weighing_is_the_python_one_and_gives_probabilities(monkeypatch):
    compiled = fusion._weigh

    def both(xyxy, *others):
        copy = xyxy.copy()
        scores = compiled(xyxy, *others)
        np.testing.assert_allclose(scores, compiled.py_func(copy, *others), atol=1e-5)
        np.testing.assert_allclose(xyxy, copy, atol=1e-3)
        assert ((scores >= 0) & (scores <= 1)).all()
        return scores

    monkeypatch.setattr(fusion, "_weigh", both)
    random = np.random.default_rng(0)
    for _ in range(60):
        blobs = clipped(random_boxes(random, 3), SIZE).round()
        near = clipped(blobs[random.integers(3, size=5)] + random.uniform(-2.5, 2.5, (5, 4)), SIZE)
        fused(
            *({tuple(box): random.random() for box in each} for each in (near, blobs)), random.uniform(0.7, 1)
        )


def test_corrections_match_their_plain_form():
    random = np.random.default_rng(0)
    boxes, corrections = random_boxes(random, 30), np.float32(random.normal(0, 0.4, (30, 4)))
    moves, growth = np.hsplit(corrections.clip(-0.5, 0.5), 2)
    plain = from_centres(centres(boxes) + moves * sizes(boxes), sizes(boxes) * np.exp(growth))
    np.testing.assert_allclose(_corrected(boxes, corrections), plain, atol=1e-3)


def test_the_evidence_of_blobs_and_their_chances_match_their_plain_form():
    random = np.random.default_rng(0)
    xyxy, (share, outline, contrast, texture) = random_boxes(random, 60), np.float32(random.random((4, 60)))
    blobs = Blobs(np.zeros(0), xyxy, share * areas(xyxy), outline, 60 * contrast, texture, share)
    finder = Templates([random_component(6, 3), random_component(3, 4)], Settings())
    usual = (finder.usual_areas(xyxy) * finder.fills).min(1)
    lacks = np.minimum(np.c_[np.log(blobs.area / usual), np.log(contrast / 0.6 + 0.01), outline - 0.8], 0)
    plain = np.c_[lacks, np.maximum(texture - 0.2, 0), touches_border(xyxy, SIZE) & (blobs.area < usual)]
    evidence = blob_evidence(blobs, finder, Scenery(*np.zeros((2, 3, *SIZE[::-1])), contrast=60.0))
    np.testing.assert_allclose(evidence, plain, atol=1e-4)
    weights = random.normal(size=6)
    np.testing.assert_allclose(probabilities(evidence, weights), expit(evidence @ weights[:5] + weights[5]))
