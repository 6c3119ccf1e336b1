import numpy as np
import pytest
from detection.plain import random_component, random_picture
from scipy.optimize import minimize
from scipy.special import expit

from wherewhat.boxes import clipped, overlaps
from wherewhat.detection import Settings
from wherewhat.detection.component import SPRINGS
from wherewhat.detection.learning import training
from wherewhat.detection.learning.calibration import _fit_logistic
from wherewhat.detection.learning.lessons import Lesson
from wherewhat.detection.learning.svm import LEAST_STIFFNESS, fit_svm
from wherewhat.detection.search import PLACE, Pyramid, Templates, resting
from wherewhat.errors import UsageError

LABELS = np.float32([[21, 14, 33, 39], [60, 30, 73, 54]])


def reference_svm(signed, cost, least):
    """The dual of the same problem, by L-BFGS. Weights have the lower bounds `least`."""

    def loss(shares):
        pull = shares @ signed
        weights = np.maximum(pull, least)
        return weights @ pull - weights @ weights / 2 - shares.sum(), signed @ weights - 1

    best = minimize(
        loss, np.zeros(len(signed)), jac=True, method="L-BFGS-B", bounds=[(0, cost)] * len(signed)
    )
    return np.maximum(best.x @ signed, least)


@pytest.fixture
def chosen(monkeypatch):
    """The root boxes of the poses whose features are taken."""
    boxes, features = [], Pyramid.features

    def noting(pyramid, poses, component):
        boxes.extend(clipped(pyramid.boxes(resting(poses[:, PLACE])), pyramid.picture.shape[:0:-1]))
        return features(pyramid, poses, component)

    monkeypatch.setattr(Pyramid, "features", noting)
    return boxes


@pytest.mark.parametrize("cost", [0.004, 0.05])
@pytest.mark.parametrize("start", [0, 0.1])
def test_pegasos_reaches_the_objective_of_a_reference_solver(cost, start):
    random, length = np.random.default_rng(0), 60
    positives, negatives = np.float32(random.normal(0, 1, (2, 300, length)))
    positives += np.float32(random.normal(0, 0.35, length))
    positives[:, -1] = negatives[:, -1] = 10
    signed, least = np.float64(np.r_[positives, -negatives]), np.full(length, -np.inf)
    least[-SPRINGS - 1 : -1] = LEAST_STIFFNESS

    def objective(weights):
        return weights @ weights / 2 + cost * np.maximum(1 - signed @ weights, 0).sum()

    reference = reference_svm(signed, cost, least)
    weights = fit_svm(positives, negatives, np.full(length, start, np.float32), cost, random)
    assert objective(weights) == pytest.approx(objective(reference), rel=0.05)
    assert (reference == least).any() and (weights >= least * 0.999).all()


def test_calibration_recovers_known_odds_and_stays_put_without_examples():
    random, weights, start = np.random.default_rng(0), np.array([2, -1, 0.5]), np.ones(3)
    evidence = random.normal(size=(5000, 2))
    truth = random.random(5000) < expit(evidence @ weights[:2] + weights[2])
    assert _fit_logistic(evidence, truth, start, 0.5) == pytest.approx(weights, abs=0.15)
    assert _fit_logistic(evidence[:0], truth[:0], start, 0.5) == pytest.approx(start)


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7])
def test_a_latent_position_is_the_best_that_overlaps_its_label_enough(threshold, chosen):
    for seed in range(5):
        component, picture = random_component(5, 3, seed), random_picture(seed=seed)
        templates = Templates([component], Settings(overlap=threshold))
        [features] = training._positives(templates, True, Lesson(picture, LABELS, LABELS, LABELS[:0]))
        places, boxes = templates.places(picture, LABELS, blind=True)
        poses, scores = Pyramid(templates, picture, places).search(1)
        overlap = overlaps(LABELS, boxes)
        assert overlap.max(1).min() >= threshold
        best = np.where(overlap[:, poses[:, PLACE]] >= threshold, scores, -np.inf).max(1)
        assert features @ component.weights == pytest.approx(best, abs=1e-3)
    assert overlaps(np.array(chosen), LABELS).max(1).min() >= threshold


def test_before_any_weights_the_nearest_root_is_taken(chosen):
    templates, picture = Templates([random_component(5, 3)], Settings()), random_picture()
    training._positives(templates, False, Lesson(picture, LABELS, LABELS, LABELS[:0]))
    nearest = overlaps(LABELS, templates.places(picture, LABELS, blind=True)[1]).max(1)
    assert overlaps(LABELS, np.array(chosen)).diagonal() == pytest.approx(nearest, abs=1e-4)


def test_negatives_come_hardest_first_and_lie_on_nothing_that_may_be_an_object(chosen):
    component = random_component(5, 3)
    lesson = Lesson(random_picture(), np.float32([[0, 0, 96, 64]]), LABELS[:1], LABELS[1:])
    [features] = training._hard_negatives(Templates([component], Settings()), 150, lesson)
    assert len(features) > 20
    assert (np.diff(features @ component.weights) < 1e-4).all()
    assert overlaps(np.array(chosen), LABELS).max() < 0.5


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("components", 0),
        ("components", 2.5),
        ("latent_rounds", -1),
        ("mining_rounds", 0),
        ("overlap", 1.5),
        ("overlap", float("nan")),
        ("cost", 0),
        ("cost", None),
        ("levels_per_octave", 0),
        ("block", 0),
        ("block", 1.5),
        ("seed", -1),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(UsageError, match=f"{name} is {value}"):
        Settings(**{name: value})
