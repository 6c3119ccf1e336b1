"""What can be chosen about learning. The defaults are meant for every scene."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from wherewhat.errors import UsageError

METHODS = "latent-svm", "network"


@dataclass(frozen=True)
class Settings:
    """Settings of a detector. `Settings.paper()` gives the form of Huerta et al.

    Attributes
    ----------
    method : "latent-svm" or "network".
    steps : how many batches the network is trained on, or None for more the more labels there are.
    label_rounds : the most times that a rough model's tracks correct the labels of motion.
    components : how many shapes to learn, or None to read that from the aspect-ratio histogram.
    latent_rounds : rounds of CCCP after the first fit; 0 leaves every variable where motion put it.
    mining_rounds : searches for hard negatives in each round.
    overlap : how much a latent position must overlap its label (the paper's tau).
    cost : the SVM's C.
    levels_per_octave : scales searched for each doubling of size.
    block : of each block x block root positions, only the best goes on to the parts. 1 is exhaustive.
    motion_features : give templates the difference from the empty scene beside HOG.
    collages : also learn from cut-outs pasted beside and over each other.
    size_prior : search each place only at the sizes seen there.
    search_everywhere : scan the whole frame and not only around what differs from the empty scene.
    box_regression : correct each box from its features.
    fusion : weigh detections together with the motion blobs.
    seed : of every random choice.
    """

    method: str = "latent-svm"
    steps: int | None = None
    label_rounds: int = 2
    components: int | None = None
    latent_rounds: int = 2
    mining_rounds: int = 2
    overlap: float = 0.7
    cost: float = 0.004
    levels_per_octave: int = 5
    block: int = 2
    motion_features: bool = True
    collages: bool = True
    size_prior: bool = True
    search_everywhere: bool = False
    box_regression: bool = True
    fusion: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(f"method is {self.method!r}. Give {' or '.join(METHODS)}.")
        whole = {"latent_rounds": (0, 50), "mining_rounds": (1, 50), "levels_per_octave": (1, 20)}
        whole |= {"label_rounds": (0, 10), "block": (1, 8), "seed": (0, 2**63)}
        optional = {"components": (1, 12), "steps": (10, 20_000)}
        whole |= {name: limits for name, limits in optional.items() if getattr(self, name) is not None}
        real = {"overlap": (0.05, 1.0), "cost": (1e-6, 100.0)}
        for kind, word, limits in ((Integral, "whole number", whole), (Real, "number", real)):
            for name, (least, most) in limits.items():
                value = getattr(self, name)
                if not isinstance(value, kind) or not least <= getattr(self, name) <= most:
                    raise UsageError(f"{name} is {value!r}. Give a {word} from {least} to {most}.")

    @classmethod
    def paper(cls) -> "Settings":
        """HOG alone, searched everywhere, with none of our additions."""
        additions = ("motion_features", "collages", "size_prior", "box_regression", "fusion")
        plain = cls(overlap=0.75, cost=0.002, levels_per_octave=10, block=3, search_everywhere=True)
        off: dict[str, Any] = dict.fromkeys(additions, False)
        return replace(plain, label_rounds=0, **off)
