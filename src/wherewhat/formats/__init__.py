"""Files that other programs read and write."""

from wherewhat.formats.box_files import append_boxes, write_boxes
from wherewhat.formats.mot import read_mot
from wherewhat.formats.sheets import LabelError
from wherewhat.formats.spreadsheet import write_csv

__all__ = ["LabelError", "append_boxes", "read_mot", "write_boxes", "write_csv"]
