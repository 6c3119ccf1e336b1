"""The command line. It parses, calls the library's public names, and shows the outcome."""

import os
import sys


def main() -> None:
    # Set before NumPy loads: its idle threads would otherwise spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from wherewhat.cli.commands import app
    from wherewhat.cli.showing import say
    from wherewhat.errors import UsageError, WherewhatError

    try:
        app(prog_name="wherewhat")
    except WherewhatError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
