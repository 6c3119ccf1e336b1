"""Rendered scenes whose answers are known.

The world is in metres: x runs to the right along the street, y away across it and z up. The origin is
the middle of the road, near the middle of the picture, which shows about 9 m to either side of it.
"""

from wherewhat.synthetic.actors import Car, Walker
from wherewhat.synthetic.figure import Clothes
from wherewhat.synthetic.nuisances import NUISANCES, troubled
from wherewhat.synthetic.route import Route
from wherewhat.synthetic.scene import Scene
from wherewhat.synthetic.skeleton import Build
from wherewhat.synthetic.traffic import street

__all__ = ["NUISANCES", "Build", "Car", "Clothes", "Route", "Scene", "Walker", "street", "troubled"]
