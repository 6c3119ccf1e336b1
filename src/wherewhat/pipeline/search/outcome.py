"""What a search found, and what it could not have found."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wherewhat.pipeline.catalogue import FileResult
from wherewhat.pipeline.search.period import Gap
from wherewhat.report.filters import counted, duration

_MOST_NAMED = 5


@dataclass(frozen=True)
class Found:
    """What `find_events` found. The table, the page and the clips are in `folder`.

    Attributes
    ----------
    events : the rows of its events.csv.
    asked_seconds : the time that was asked about, summed over cameras.
    gaps : the parts of it that were not observed.
    doubtful : the partial and unreadable files that may lie in it, and those with no clock to tell by.
    clip_faults : why clips are missing or lack a part.
    without_clip : how many events lie beyond the number of clips asked for.
    """

    folder: Path
    events: pl.DataFrame
    asked_seconds: float
    gaps: list[Gap]
    doubtful: list[FileResult]
    clip_faults: list[str]
    without_clip: int

    @property
    def unobserved_seconds(self) -> float:
        return sum(gap.seconds for gap in self.gaps)

    @property
    def complete(self) -> bool:
        """Whether every file that matters was read whole, in the scan and for the clips."""
        return not (self.doubtful or self.clip_faults)

    def summary(self) -> list[str]:
        """Lines for a person. The first gives the number of events together with what was not seen."""
        found = f"{counted(len(self.events), 'event')} found" if len(self.events) else "Nothing found"
        asked = f"of the {duration(self.asked_seconds)}"
        if self.gaps:
            seen = f"{duration(self.unobserved_seconds)} {asked} asked for was not observed"
        else:
            seen = f"All {asked} {'that is known' if self.doubtful else 'asked for'} was observed"
        if self.doubtful:
            seen += f", and {counted(len(self.doubtful), 'file')} could not be searched in full"
        longest_first = sorted(self.gaps, key=lambda gap: -gap.seconds)
        lines = [
            f"{found}. {seen}.",
            *_some([f"Not observed: {gap.where}, for {duration(gap.seconds)}." for gap in longest_first]),
            *_some([f"{file.file} ({file.status}): {' '.join(file.notes[:2])}" for file in self.doubtful]),
            *_some([f"Missing from the clips: {fault}" for fault in self.clip_faults]),
        ]
        if self.without_clip:
            lines.append(
                f"No clip was made of the last {self.without_clip:,}. Narrow the search, or raise --clips."
            )
        return lines


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return lines[:_MOST_NAMED] + ([f"And {more:,} more like these."] if more > 0 else [])
