"""From the few tracks that a user named to all of one camera's, and to a classifier for later recordings."""

import numpy as np

from wherewhat.classes.classifier import Classifier, chosen_examples, within_reach
from wherewhat.classes.likeness import fit_perspective, nearest, points_of
from wherewhat.store import UNNAMED

_REACH_IN_GROUP, _REACH_BEYOND = 1.5, 0.8
_ENOUGH_FOR_PERSPECTIVE = 20


def spread_names(
    traits: np.ndarray,
    groups: np.ndarray,
    given: np.ndarray,
    single: np.ndarray,
    inherited: Classifier | None,
) -> np.ndarray:
    """Every track's label, (n,).

    Parameters
    ----------
    groups : each track's, or 0.
    given : the label that the user gave it, or "".
    single : whether it was named by itself, and not with its group.
    inherited : names from other recordings. They hold where no name of the user's is nearer.
    """
    labels, beaten_at = np.full(len(traits), UNNAMED, object), np.full(len(traits), np.inf)
    if inherited:
        labels, distance = inherited.label(traits)
        beaten_at = np.where(labels == UNNAMED, np.inf, distance)
    named, others = np.flatnonzero(given != ""), np.flatnonzero(given == "")
    if len(named):
        examples = named[chosen_examples(given[named], single[named])]
        points = points_of(traits, _perspective(traits, inherited))
        which, distance = nearest(points[others], points[examples])
        together = (groups[others] == groups[examples[which]]) & (groups[others] > 0)
        reach = np.where(together, _REACH_IN_GROUP, _REACH_BEYOND)
        spread = within_reach(given[examples[which]], distance, reach)
        wins = (spread != UNNAMED) & (distance <= beaten_at[others])
        labels[others[wins]], labels[named] = spread[wins], given[named]
    return labels


def learn_names(
    traits: np.ndarray, labels: np.ndarray, single: np.ndarray, inherited: Classifier | None
) -> Classifier | None:
    """A classifier of these tracks, and of the inherited examples that they do not contradict."""
    if not len(traits):
        return inherited
    perspective, rows = _perspective(traits, inherited), chosen_examples(labels, single)
    traits, labels, single = traits[rows], labels[rows], single[rows]
    if inherited:
        now = Classifier(perspective, traits, labels).label(inherited.traits)[0]
        kept = (now == UNNAMED) | (now == inherited.labels)
        traits, labels = (
            np.vstack([traits, inherited.traits[kept]]),
            np.append(labels, inherited.labels[kept]),
        )
        rows = chosen_examples(labels, np.append(single, np.zeros(kept.sum(), bool)))
        traits, labels = traits[rows], labels[rows]
    return Classifier(perspective, traits, labels) if (labels != UNNAMED).any() else None


def _perspective(traits: np.ndarray, inherited: Classifier | None) -> np.ndarray:
    few = len(traits) < _ENOUGH_FOR_PERSPECTIVE
    return inherited.perspective if inherited and few else fit_perspective(traits)
