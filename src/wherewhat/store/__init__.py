"""Our own files: the container that holds every model, and the store of one scan's results."""

from wherewhat.store.container import checksum, load_arrays, save_arrays
from wherewhat.store.reader import Store, open_store
from wherewhat.store.schema import UNNAMED
from wherewhat.store.writer import StoreWriter, amend_store, create_store, grow_store

__all__ = [
    "UNNAMED",
    "Store",
    "StoreWriter",
    "amend_store",
    "checksum",
    "create_store",
    "grow_store",
    "load_arrays",
    "open_store",
    "save_arrays",
]
