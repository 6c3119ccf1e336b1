"""The things that move through a scene."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from wherewhat.synthetic.figure import Clothes, figure
from wherewhat.synthetic.gait import walking_pose
from wherewhat.synthetic.route import Route
from wherewhat.synthetic.skeleton import Build
from wherewhat.synthetic.solids import Body, Colour, turned
from wherewhat.synthetic.vehicle import car


@dataclass(frozen=True)
class Actor(ABC):
    """Something that follows a route, facing the way it goes."""

    route: Route

    def body(self, seconds: float, eye: np.ndarray) -> Body:
        """Its body in the world at this moment, for a viewer at `eye` (x, y, z)."""
        place, heading = self.route.place(seconds), self.route.heading(seconds)
        own_eye = np.append(turned(eye[:2] - place, -heading), eye[2])
        return self.shape(seconds, own_eye).placed(place, heading)

    @abstractmethod
    def shape(self, seconds: float, eye: np.ndarray) -> Body:
        """Its body at the origin and facing along x, with `eye` in those coordinates too."""


@dataclass(frozen=True)
class Walker(Actor):
    build: Build = field(default_factory=Build)
    clothes: Clothes = field(default_factory=Clothes)

    def shape(self, seconds: float, eye: np.ndarray) -> Body:
        pose = walking_pose(self.build, self.route.distance(seconds), self.route.speed(seconds))
        return figure(pose, self.build, self.clothes, eye)


@dataclass(frozen=True)
class Car(Actor):
    colour: Colour = (44, 104, 186)
    length: float = 4.2

    def shape(self, seconds: float, eye: np.ndarray) -> Body:
        return car(self.colour, self.length, eye)
