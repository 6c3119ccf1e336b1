"""Finding events in a results folder, with no second scan."""

import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import polars as pl
from numpy.typing import ArrayLike

from wherewhat.atomic import replacing
from wherewhat.errors import UsageError
from wherewhat.formats import write_csv
from wherewhat.measures.layout import Layout, counted_layout
from wherewhat.pipeline.catalogue import FileResult
from wherewhat.pipeline.results_folder import OwnFiles, sole_writer
from wherewhat.pipeline.search.clipping import Cut, Cutter
from wherewhat.pipeline.search.footage import laid_out
from wherewhat.pipeline.search.outcome import Found
from wherewhat.pipeline.search.period import Period
from wherewhat.pipeline.search.regions import chosen_regions, in_regions, known_names, listed_cameras
from wherewhat.pipeline.search.typed_times import seconds_of
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent
from wherewhat.report.events import KINDS, all_events, as_written, event_cards, in_order_of_time, with_zones
from wherewhat.report.filters import duration, rendered
from wherewhat.store import UNNAMED, Store, open_store
from wherewhat.store.text import printable

TABLE, PAGE = "events.csv", "events.html"
_MOST_CARDS = 240
Names = str | Sequence[str]


def find_events(
    folder: str | Path,
    output: str | Path | None = None,
    *,
    region: ArrayLike | None = None,
    layout: str | Path | None = None,
    zones: Names = (),
    labels: Names = (),
    kinds: Names = (),
    since: str | date | None = None,
    until: str | date | None = None,
    from_offset: str | float | None = None,
    to_offset: str | float | None = None,
    min_duration: str | float = 0,
    camera: int | None = None,
    clips: int = 50,
    boxes: bool = False,
    lead_in: str | float = 3,
    lead_out: str | float = 2,
    longest_clip: str | float = 120,
    recordings: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Found:
    """Write the events that pass every filter as a table, a page and clips.

    Parameters
    ----------
    output : their folder, in which an earlier search is replaced. By default a new one under `folder`/found.
    region : (left, top, right, bottom) or the corners of a polygon, in pixels. A box must touch it.
    layout, zones : or these zones of a layout file. By default all its zones, or those last counted.
    labels, kinds : any of these will do. The kinds are "presence", "left" and "taken".
    since, until : a range of the clock, as dates, datetimes or text. A date alone includes its whole day.
    from_offset, to_offset : a range of seconds in each file.
    min_duration : how long an object must be there, or something taken must stay away.
    clips : how many of the first events get one.
    boxes : draw boxes, labels and the region in the clips.
    lead_in, lead_out, longest_clip : the seconds of a clip before, after and at most of its event.
    recordings : the folder to which the recordings have been moved.

    Raises
    ------
    UsageError : a filter is unclear, names what is not there, or lies outside the picture or the time.
    """
    folder, workers = Path(folder), Workers(jobs)
    lengths = {"--longest-clip": longest_clip, "--lead-in": lead_in, "--lead-out": lead_out}
    longest, before, after = (seconds_of(typed, option) for option, typed in lengths.items())
    cut, least = Cut(clips, longest, before, after, boxes), seconds_of(min_duration, "--min-duration")
    with open_store(folder) as store:
        events = all_events(store)
        files = laid_out(store, events)
        searched = _of_camera(folder, files, camera)
        regions = chosen_regions(folder, searched, region, layout, _listed(zones))
        period = Period(
            regions.files_of(searched) if regions else searched, since, until, from_offset, to_offset
        )
        chosen = {
            "label": known_names(_listed(labels), sorted({UNNAMED, *events["label"].unique()}), "label"),
            "kind": known_names(_listed(kinds), KINDS, "kind"),
        }
        events = events.filter(True, *(pl.col(key).is_in(names) for key, names in chosen.items() if names))
        events = period.narrowed(events, files)
        if regions:
            events = period.narrowed(in_regions(events, store, regions, files), files)
        else:
            events = with_zones(events, store, counted_layout(folder))
        events = in_order_of_time(events.filter(pl.col("lasted") >= least - 1e-6), files)
        events = _with_clip_names(events, store, cut)
        asked = [" or ".join(names) for names in chosen.values() if names]
        asked += _asked(regions, period, least, camera)

        output = _output_folder(folder, output)
        with sole_writer(output), workers:
            own, planned = OwnFiles(output, []), events.drop_nulls("clip")
            own.check_free(names := [TABLE, PAGE, *planned["clip"]])
            own.renew(dict.fromkeys(names, str(time.time_ns())))
            cutter = Cutter(store, files, cut, regions, recordings)
            written = cutter.write(output, planned, workers, progress)
            way_back = Path(os.path.relpath(folder.resolve(), output.resolve())).as_posix()
            events = events.with_columns(
                clip=pl.when(pl.col("clip").is_in(written)).then("clip"),
                thumbnail=f"{printable(way_back)}/" + pl.col("thumbnail"),
            )
            found = Found(
                output,
                as_written(events, files, "clip"),
                *period.coverage(store.observed()),
                _doubtful(files, period),
                cutter.faults,
                max(0, len(events) - clips) if clips else 0,
            )
            write_csv(output / TABLE, [found.events])
            _write_page(found, store, events.head(max(_MOST_CARDS, clips)), regions, period, asked)
    return found


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _of_camera(folder: Path, files: pl.DataFrame, camera: int | None) -> pl.DataFrame:
    if (readable := files.drop_nulls("camera")).is_empty():
        raise UsageError(f"{folder}: no recording in it could be read, so there is nothing to search.")
    if camera is not None and camera not in readable["camera"]:
        raise UsageError(f"{folder}: has no camera {camera} ({listed_cameras(readable)}). Choose from those.")
    return readable if camera is None else readable.filter(camera=camera)


def _with_clip_names(events: pl.DataFrame, store: Store, cut: Cut) -> pl.DataFrame:
    """The names hold no text of the user's. A stream was not kept, so it gives no clips."""
    kept = [file for file in events["file"].head(cut.count).unique() if store.source(file)]
    number = pl.int_range(1, pl.len() + 1)
    name = pl.format("clips/{}-{}.mp4", number.cast(pl.String).str.zfill(3), "kind")
    return events.with_columns(clip=pl.when(number <= cut.count, pl.col("file").is_in(kept)).then(name))


def _output_folder(folder: Path, output: str | Path | None) -> Path:
    if output is None:
        # A new one each time: once a recorder has overwritten its files, earlier clips are all that is left.
        (folder / "found").mkdir(exist_ok=True)
    number = 0
    while output is None:
        with suppress(FileExistsError):
            (new := folder / "found" / str(number := number + 1)).mkdir()
            output = new
    output = Path(output)
    if (output / "store.sqlite").exists():
        raise UsageError(
            f"{output}: is a results folder, whose full events.csv would be lost. Choose another."
        )
    return output


def _doubtful(files: pl.DataFrame, period: Period) -> list[FileResult]:
    """An unreadable file has no known camera or time, so it may hide anything."""
    faulty = [file for file in period.files if file["status"] != "complete"]
    faulty += files.filter(pl.col("camera").is_null()).to_dicts()
    faulty += [file | {"notes": ["It has no clock, so it was not searched."]} for file in period.undated]
    return [
        FileResult(*(file[key] for key in ("name", "status", "seconds", "frames", "notes")))
        for file in faulty
    ]


def _asked(regions: Layout | None, period: Period, least: float, camera: int | None) -> list[str]:
    """The filters on place and time, in words."""
    first, last = period.offsets
    filters = (
        regions and f"touching {' or '.join(regions.zones)}",
        camera and f"on camera {camera}",
        period.since and f"from {period.since}",
        period.until and f"until {period.until}",
        first and f"from {duration(first)} into a file",
        last < math.inf and f"until {duration(last)} into a file",
        least and f"for at least {duration(least)}",
    )
    return [str(words) for words in filters if words]


def _write_page(
    found: Found, store: Store, shown: pl.DataFrame, regions: Layout | None, period: Period, asked: list[str]
) -> None:
    scenes = (store.background(file["file"], file["low"]) for file in period.files)
    contents = {
        "count": len(found.events),
        "asked": asked,
        "lines": found.summary(),
        "complete": found.complete and not found.gaps,
        "cards": event_cards(store, shown),
        "any_clip": shown["clip"].is_not_null().any(),
        "regions": regions,
        "scene": regions and next(filter(None, scenes), None),
    }
    with replacing(found.folder / PAGE) as scratch:
        scratch.write_text(rendered("found.html", **contents), encoding="utf-8", errors="backslashreplace")
