"""The public jobs: each goes to its live form if it is given a stream."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import ParamSpec, TypeVar

from wherewhat.errors import UsageError
from wherewhat.pipeline import jobs, learning, running
from wherewhat.pipeline.live import jobs as live_jobs
from wherewhat.pipeline.live import running as live_running
from wherewhat.pipeline.workers import Workers
from wherewhat.video import Stream, is_address

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _either(
    recorded: Callable[Arguments, Result], live: Callable[..., Result]
) -> Callable[Arguments, Result]:
    @wraps(recorded)
    def job(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        call = signature(recorded).bind(*args, **kwargs)
        given = call.arguments["videos"]
        if isinstance(given, Iterator):
            given = call.arguments["videos"] = list(given)
        stream = _stream_among(
            given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        if stream is None:
            return recorded(*call.args, **call.kwargs)
        known = signature(live).parameters
        for name, value in call.arguments.items():
            if name not in known and name != "jobs" and value not in (None, False):
                raise UsageError(f"{stream.name}: is a stream, and {name} is for recordings. Leave it out.")
        with _stopped_by_signals(stream), Workers(call.arguments.get("jobs")):
            return live(
                **{name: call.arguments[name] for name in known if name in call.arguments}
                | {"videos": stream}
            )

    job.__module__, job.__qualname__ = __name__, recorded.__name__  # So that it pickles as itself.
    job.__doc__ = f"{recorded.__doc__}\n\n    `videos` may also be one stream: its address, or a `Stream`."
    return job


def _stream_among(inputs: Iterable[str | Path | Stream]) -> Stream | None:
    inputs = list(inputs)
    for given in inputs:
        if isinstance(given, Stream) or is_address(given):
            stream = Stream.of(given)
            if len(inputs) > 1:
                raise UsageError(
                    f"{stream.name}: is a stream, and must be the only input. Give it a run of its own."
                )
            return stream
    return None


@contextmanager
def _stopped_by_signals(stream: Stream) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM ends the stream. A second acts as it otherwise would."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {kind: signal.getsignal(kind) for kind in (signal.SIGINT, signal.SIGTERM) if on_main_thread}

    def restore() -> None:
        for kind, handler in usual.items():
            signal.signal(kind, handler or signal.SIG_DFL)

    def stop(*_: object) -> None:
        stream.stop()
        restore()

    for kind in usual:
        signal.signal(kind, stop)
    try:
        yield
    finally:
        restore()


run = _either(running.run, live_running.run)
learn = _either(learning.learn, live_jobs.learn)
detect = _either(jobs.detect, live_jobs.detect)
track = _either(jobs.track, live_jobs.track)
find_motion = _either(jobs.find_motion, live_jobs.find_motion)
