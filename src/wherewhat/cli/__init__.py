"""The command line. It parses, calls the library's public names, and shows the outcome."""

import atexit
import gc
import os
import sys

_INTERRUPTED = 130


def main() -> None:
    # Set before NumPy loads: its idle threads would otherwise spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries make a million lasting objects. Sweeping them at each import and at exit takes longer
    # than a short clip does.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from wherewhat.cli.showing import say
    from wherewhat.errors import UsageError, WherewhatError

    try:
        from wherewhat.cli.commands import app
        from wherewhat.cli.options import hiding_secrets

        app([hiding_secrets(argument) for argument in sys.argv[1:]], prog_name="wherewhat")
    except WherewhatError as error:
        say(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        say(f"{where}{error.strerror or error}. Mend that and give the same command again.")
        sys.exit(1)
    except (KeyboardInterrupt, SystemExit) as ending:
        # Typer turns a Ctrl-C within a command into a silent exit.
        if getattr(ending, "code", _INTERRUPTED) != _INTERRUPTED:
            raise
        say("Interrupted.")
        sys.exit(_INTERRUPTED)
