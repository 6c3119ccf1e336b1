"""Run the named benchmarks, or all, and print their tables as Markdown."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = [
    "accuracy",
    "network",
    "robustness",
    "moving_camera",
    "tracking",
    "long_day",
    "counting",
    "classes",
    "events",
    "incidents",
    "false_events",
    "exports",
    "adapting",
    "trust",
    "speed",
    "scale",
    "ablations",
]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument(
        "--shared", type=Path, default=Path("../shared"), help="holds data/ and tools/score.py"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"{min(unknown)}: is no benchmark. Choose from {', '.join(NAMES)}.")
    if not (arguments.shared / "tools" / "score.py").exists():
        parser.error(f"{arguments.shared}: holds no tools/score.py. Give the evaluation data with --shared.")
    os.environ["WHEREWHAT_SHARED"] = str(arguments.shared.resolve())
    for name in arguments.names or [name for name in NAMES if name != "trust"]:  # It is part of accuracy.
        with tempfile.TemporaryDirectory() as scratch:
            import_module(f"benchmarks.{name}").main(Path(scratch))


if __name__ == "__main__":
    main()
