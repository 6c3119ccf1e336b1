"""What a person reads or watches: tables, the report page and the overlay video."""

from wherewhat.report.overlay import write_overlay
from wherewhat.report.page import write_report
from wherewhat.report.tables import write_events, write_tables

__all__ = ["write_events", "write_overlay", "write_report", "write_tables"]
