"""Flesh and clothes on a skeleton in any pose."""

from dataclasses import dataclass

import numpy as np

from wherewhat.synthetic.skeleton import JOINTS, SIDES, Build
from wherewhat.synthetic.solids import Ball, Body, Colour, Part, shaded

TOPS = [(200, 52, 48), (38, 96, 178), (238, 184, 48), (36, 128, 96), (240, 238, 232), (48, 50, 62)]
TOPS += [(226, 116, 44), (122, 72, 150), (64, 168, 190)]
_TROUSERS = [(44, 62, 104), (36, 36, 42), (98, 78, 58), (66, 92, 134), (62, 74, 60)]
_SKINS = [(240, 200, 170), (214, 164, 124), (168, 116, 82), (112, 76, 56)]
_HAIR = [(34, 28, 26), (84, 54, 34), (186, 146, 82), (58, 42, 34)]
_SHOES = (38, 34, 34)


@dataclass(frozen=True)
class Clothes:
    """RGB colours of a figure, and the cut of its top."""

    top: Colour = TOPS[0]
    trousers: Colour = _TROUSERS[0]
    skin: Colour = _SKINS[0]
    hair: Colour = _HAIR[0]
    long_sleeves: bool = True

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Clothes":
        top, trousers, skin, hair = (c[rng.integers(len(c))] for c in (TOPS, _TROUSERS, _SKINS, _HAIR))
        return cls(top, trousers, skin, hair, rng.random() < 0.65)


def figure(pose: np.ndarray, build: Build, clothes: Clothes, eye: np.ndarray) -> Body:
    """A solid figure around the joints, with its parts in order for a viewer at `eye` (x, y, z)."""
    joints = dict(zip(JOINTS, pose, strict=True))
    unit = build.height * build.girth

    def ball(joint: str, radius: float, shift: np.ndarray | float = 0) -> Ball:
        return (*(joints[joint] + shift).tolist(), radius * unit)

    def leg(side: str) -> list[Part]:
        knee, ankle = ball(f"{side} knee", 0.038), ball(f"{side} ankle", 0.026)
        return [
            ([ankle, ball(f"{side} toe", 0.021)], _SHOES),
            ([knee, ankle], clothes.trousers),
            ([ball(f"{side} hip", 0.054), knee], clothes.trousers),
        ]

    def arm(side: str) -> list[Part]:
        elbow, sleeve = ball(f"{side} elbow", 0.027), shaded(clothes.top, 0.88)
        cuff = ball(f"{side} wrist", 0.023, 0.25 * (joints[f"{side} elbow"] - joints[f"{side} wrist"]))
        return [
            ([cuff, ball(f"{side} wrist", 0.021)], clothes.skin),
            ([elbow, cuff], sleeve if clothes.long_sleeves else clothes.skin),
            ([ball(f"{side} shoulder", 0.034), elbow], sleeve),
        ]

    spine = joints["neck"] - joints["pelvis"]
    trunk = [ball("pelvis", 0.072, 0.75 * spine)]
    for side in SIDES:
        trunk += [ball(f"{side} hip", 0.055, 0.15 * spine), ball(f"{side} shoulder", 0.034)]

    back = np.cross(spine, joints["left shoulder"] - joints["right shoulder"])
    crown = 0.014 * unit * back / np.linalg.norm(back) + 0.06 * spine
    head: list[Part] = [
        ([ball("neck", 0.024, 0.05 * spine), ball("head", 0.024)], clothes.skin),
        ([ball("head", 0.058 / build.girth)], clothes.skin),
        ([ball("head", 0.052 / build.girth, crown)], clothes.hair),
    ]
    far, near = sorted(SIDES, key=lambda side: -np.linalg.norm(joints[f"{side} shoulder"] - eye))
    return Body.of([*arm(far), *leg(far), *leg(near), (trunk, clothes.top), *head, *arm(near)])
