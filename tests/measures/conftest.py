import json

import pytest
from measures.stores import recording, write_store

from wherewhat.measures.layout import layout_for
from wherewhat.measures.measuring import measure
from wherewhat.measures.tables import tables
from wherewhat.store import open_store


@pytest.fixture(scope="session")
def measured(tmp_path_factory):
    """The tables of tracks, or of whole recordings, for a layout in which the centre is the default point."""
    folder = tmp_path_factory.mktemp("measured")

    def call(layout, *given, **options):
        write_store(folder, *(given if given and isinstance(given[0], dict) else [recording(*given)]))
        with open_store(folder) as store:
            text = json.dumps({"point": "centre"} | layout)
            return tables(measure(store, layout_for(text, "layout", store.files()), **options))

    return call
