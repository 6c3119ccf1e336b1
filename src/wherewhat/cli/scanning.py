"""The commands that read recordings."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import wherewhat
from wherewhat.cli.app import app
from wherewhat.cli.options import (
    BoxFile,
    Cluster,
    Duration,
    Folder,
    Fps,
    Frames,
    Inputs,
    Jobs,
    MethodOption,
    ModelFile,
    StartTime,
    UnusedStartTime,
    settings_for,
    sources,
)
from wherewhat.cli.showing import PARTIAL, finish, say, showing_progress


@app.command()
def run(
    inputs: Inputs,
    output: Folder,
    model: Annotated[Path | None, typer.Option(help="Use this model and learn none.")] = None,
    method: MethodOption = None,
    adapt: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="On a stream, learn on this often, without forgetting."),
    ] = None,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write videos with the boxes drawn.")
    ] = False,
    frames: Frames = None,
    fps: Fps = None,
    start_time: StartTime = None,
    duration: Duration = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Learn, detect, track and report. After an interruption, the same command goes on."""
    with showing_progress() as progress:
        results = wherewhat.run(
            sources(inputs, duration),
            output,
            model=model,
            frames=frames,
            fps=fps,
            start_time=start_time,
            overlay=overlay,
            adapt=adapt,
            settings=settings_for(method),
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    _conclude(results)


@app.command()
def demo(output: Folder = Path("out"), jobs: Jobs = None) -> None:
    """Render a street scene, and do everything that `run` does on it."""
    with showing_progress() as progress:
        results = wherewhat.demo(output, jobs=jobs, progress=progress)
    _conclude(results)


def _conclude(results: "wherewhat.Results") -> None:
    if results.message:
        say(results.message, sys.stdout)
    for camera, trust in results.trust.items():
        say(f"Camera {camera}: {trust}" if list(results.trust) != [1] else str(trust), sys.stdout)
    tracks = f"{results.tracks:,} track{'' if results.tracks == 1 else 's'}"
    seconds = sum(file.seconds for file in results.files)
    say(f"{tracks} in {seconds:,.1f} s of video. Open {results.folder / 'report.html'}", sys.stdout)
    finish(results.files)


@app.command()
def probe(
    recording: Annotated[
        str, typer.Argument(metavar="INPUT", help="A video, a folder of numbered images or a stream address.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    frames: Frames = None,
    fps: Fps = None,
    start_time: UnusedStartTime = None,
    duration: Duration = None,
) -> None:
    """Read a recording to its end, or five seconds of a stream, and say what it holds."""
    found = wherewhat.probe(sources([recording], duration)[0], frames=frames, fps=fps)
    summary = (
        f"{found.status}: {found.frames:,} frames of {found.width}x{found.height}, {found.seconds:.2f} s"
    )
    print(json.dumps(asdict(found)) if as_json else summary)
    for note in found.notes:
        say(note if found.status == "unreadable" else f"{recording}: {note}")
    raise typer.Exit({"complete": 0, "partial": PARTIAL, "unreadable": 1}[found.status])


@app.command()
def motion(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Masks (.mkv) or blob boxes (.csv, .txt).")
    ],
    frames: Frames = None,
    fps: Fps = None,
    start_time: UnusedStartTime = None,
    duration: Duration = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Segment what moves, with no model."""
    with showing_progress() as progress:
        files = wherewhat.find_motion(
            sources(inputs, duration),
            output,
            frames=frames,
            fps=fps,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    finish(files)


@app.command()
def learn(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    method: MethodOption = None,
    start_from: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Go on from this model, and keep what it has learned."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="YOLO, COCO, CVAT or MOTChallenge labels to learn from in place of motion. "
            "Or a results folder, to learn its names and not to find what was rejected in it.",
        ),
    ] = None,
    numbered_from: Annotated[
        int | None,
        typer.Option(metavar="N", help="The first frame's number in the names of other tools' pictures."),
    ] = None,
    frames: Frames = None,
    fps: Fps = None,
    start_time: UnusedStartTime = None,
    duration: Duration = None,
    jobs: Jobs = None,
) -> None:
    """Learn the detector of one camera's scene. A stream is recorded for two minutes, or --duration."""
    faulty: list[wherewhat.FileResult] = []
    with showing_progress() as progress:
        wherewhat.learn(
            sources(inputs, duration),
            output,
            start_from=start_from,
            frames=frames,
            fps=fps,
            labels=labels,
            numbered_from=numbered_from,
            settings=settings_for(method),
            jobs=jobs,
            progress=progress,
            on_fault=faulty.append,
        )
    finish(faulty)


@app.command()
def onnx(
    model: ModelFile,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .onnx file to write.")],
) -> None:
    """Write a model's network as ONNX, with the numbers that its input and output need."""
    if output.resolve() == model.resolve():
        raise wherewhat.UsageError(f"{output}: is the model, and would be overwritten. Choose another name.")
    wherewhat.load_model(model).save_onnx(output)


@app.command()
def detect(
    model: ModelFile,
    inputs: Inputs,
    output: BoxFile,
    min_score: Annotated[float, typer.Option(help="Leave out boxes that score less.")] = 0.05,
    frames: Frames = None,
    fps: Fps = None,
    start_time: UnusedStartTime = None,
    duration: Duration = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Write each frame's boxes with their scores. From 0.5, a box is likelier right than wrong."""
    with showing_progress() as progress:
        files = wherewhat.detect(
            model,
            sources(inputs, duration),
            output,
            min_score=min_score,
            frames=frames,
            fps=fps,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    finish(files)


@app.command()
def track(
    model: ModelFile,
    inputs: Inputs,
    output: BoxFile,
    frames: Frames = None,
    fps: Fps = None,
    start_time: UnusedStartTime = None,
    duration: Duration = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Write each object's boxes under one identity, with gaps filled."""
    with showing_progress() as progress:
        files = wherewhat.track(
            model,
            sources(inputs, duration),
            output,
            frames=frames,
            fps=fps,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    finish(files)
