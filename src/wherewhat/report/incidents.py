"""The report's section on things left and taken."""

from typing import Any

import polars as pl

from wherewhat.report.events import all_events, event_cards
from wherewhat.store import Store

_MOST_SHOWN = 120


def incidents_section(store: Store) -> dict[str, Any] | None:
    """What incidents.html shows, or None if nothing was left or taken."""
    if store.incidents().is_empty():
        return None
    incidents = all_events(store).drop_nulls("incident")
    longest = incidents.sort(-pl.col("lasted"), "incident").head(_MOST_SHOWN)
    cards = event_cards(store, longest)
    return {
        "count": len(incidents),
        "kinds": dict(incidents["kind"].value_counts().rows()),
        "cards": [card | {"doer": card["track"] and store.thumbnail(card["track"])} for card in cards],
    }
