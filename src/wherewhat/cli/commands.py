"""Every command, in the order of the help."""

from wherewhat.cli import scanning, naming, counting, events, exporting  # noqa: F401, I001
from wherewhat.cli.app import app

__all__ = ["app"]
