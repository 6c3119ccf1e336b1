"""How far to trust a camera's results, judged with no ground truth from `detection.agreement`'s tallies."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from wherewhat.store import Store

GOOD, DOUBTFUL = 0.8, 0.7
"""The least scores of these verdicts."""
FEWEST_FRAMES = 30
FEW_EXAMPLES = 200

_HEADLINES = {
    "good": "Motion, detector and tracks agree well",
    "doubtful": "Check these results before you rely on them",
    "poor": "Do not rely on these results",
}
_LEARN_ON = "Adapt the model with `wherewhat learn INPUT --from MODEL -o NEW`"
_CORRECT = "correct some exported frames and give them to `learn --labels`"
_DIAGNOSES = {
    "camera": ("The camera shakes or has moved.", "Fix it firmly, and learn again on what it records then."),
    "examples": ("The model had few examples.", "Learn on a longer recording, in which more objects pass."),
    "boxed": (
        "Much of what moves gets no box: things that the model never learned, or weather and plants.",
        f"See which with --overlay. If objects are missed: {_LEARN_ON}.",
    ),
    "unknown": ("Many moving things look like nothing that the model learned.", f"{_LEARN_ON}."),
    "merged": (
        "Boxes and moving regions differ: objects crowd, cast long shadows or are larger than those learned.",
        f"Learn on a quieter hour, mount the camera higher, or {_CORRECT}.",
    ),
    "tracked": (
        "Many boxes join no track: they are false, or objects pass too briefly to be followed.",
        "See which with --overlay. Record more frames a second, or take a wider view.",
    ),
    "unbroken": (
        "Tracks have many gaps, as when objects hide each other or are faint.",
        f"Mount the camera higher, light the scene better, or {_CORRECT}.",
    ),
}


@dataclass(frozen=True)
class Trust:
    """An estimate, not a measurement: motion and detector can agree on a mistake.

    Attributes
    ----------
    score : from 0 to 1, the geometric mean of `shares`.
    verdict : "good", "doubtful" or "poor".
    shares : "boxed", of the moving area that lies in sure boxes; "agreed", of sure boxes that both the finder
        and a blob give; "tracked", of sure boxes that ended in tracks; "unbroken", of tracks' boxes that were
        seen and not filled in.
    cause, remedy : the likeliest reason for a verdict that is not good, and what to do. Otherwise empty.
    """

    score: float
    verdict: str
    shares: dict[str, float]
    cause: str
    remedy: str

    @property
    def headline(self) -> str:
        return f"{_HEADLINES[self.verdict]} (trust {self.score:.2f})."

    def __str__(self) -> str:
        return f"{self.headline} {self.cause} {self.remedy}".strip()


def agreement_key(camera: int) -> str:
    """Under which the store keeps a camera's tallies."""
    return f"agreement of {camera}"


def trust_by_camera(store: Store) -> dict[int, Trust]:
    """Cameras in which too little moved to judge by are left out."""
    cameras = store.files()["camera"].drop_nulls().unique().sort()
    judged = {camera: trust_of(store.info(agreement_key(camera)) or {}) for camera in cameras}
    return {camera: trust for camera, trust in judged.items() if trust}


def trust_of(tallies: Mapping[str, int]) -> Trust | None:
    count = Counter(tallies)
    if count["busy frames"] < FEWEST_FRAMES:
        return None

    def share(part: str, whole: str) -> float:
        return min(count[part] / max(count[whole], 1), 1.0)

    shares = {
        "boxed": share("boxed pixels", "moving pixels"),
        "agreed": share("agreed boxes", "sure boxes"),
        "tracked": share("tracked sure boxes", "sure boxes"),
        "unbroken": share("seen track boxes", "track boxes"),
    }
    # Each is a link of one chain, so none can make up for another that fails.
    score = round(math.prod(shares.values()) ** (1 / len(shares)), 3)
    if score >= GOOD:
        return Trust(score, "good", shares, "", "")
    weakest = min(shares, key=shares.__getitem__)
    # A small shift is made up for. One that does harm leaves motion all over the picture.
    if share("shifted frames", "busy frames") > 0.5 and shares["boxed"] < GOOD:
        weakest = "camera"
    elif 0 < count["examples"] < FEW_EXAMPLES:
        weakest = "examples"
    elif weakest == "agreed":
        unknown = share("known boxes", "sure boxes") <= share("agreed boxes", "known boxes")
        weakest = "unknown" if unknown else "merged"
    return Trust(score, "doubtful" if score >= DOUBTFUL else "poor", shares, *_DIAGNOSES[weakest])
