"""Things left behind or taken away, and who did it."""

from wherewhat.incidents.lookout import Lookout
from wherewhat.incidents.stills import Still, Stills

__all__ = ["Lookout", "Still", "Stills"]
