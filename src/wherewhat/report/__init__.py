"""What a person reads or watches: tables, the report page and the overlay video."""

from wherewhat.report.counts import counts_section
from wherewhat.report.overlay import write_overlay
from wherewhat.report.page import replace_counts, write_report
from wherewhat.report.tables import write_events, write_tables
from wherewhat.report.trust import Trust, agreement_key, trust_by_camera

__all__ = [
    "Trust",
    "agreement_key",
    "counts_section",
    "replace_counts",
    "trust_by_camera",
    "write_events",
    "write_overlay",
    "write_report",
    "write_tables",
]
