"""Telling which format a file, a folder or a zip archive of labels is in."""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

from wherewhat.formats.coco import read_coco
from wherewhat.formats.cvat import read_cvat
from wherewhat.formats.mot import read_sequence
from wherewhat.formats.sheets import File, LabelError, Sheet, read_text, unreadable
from wherewhat.formats.yolo import NAME_FILES, Classes, backgrounds, read_yolo

_PICTURES = (".jpg", ".jpeg", ".png")
_LISTS = ("labels.txt", "train.txt", "val.txt", "valid.txt", "validation.txt", "test.txt", "det.txt")
_REMEDY = "Give YOLO, COCO, CVAT or MOTChallenge labels, or a results folder."


def read_labels(path: str | Path) -> list[Sheet]:
    """The labels in a file, a folder or a zip archive. Raises `LabelError` if there are none or a fault."""
    path = Path(path)
    if path.name.lower() in NAME_FILES and path.exists():
        path = path.parent
    if path.is_dir():
        sheets = _read_all(list(_files_in(path)))
    elif path.suffix.lower() == ".zip":
        sheets = _read_archive(path)
    elif path.suffix.lower() in (".json", ".xml"):
        sheets = _read_document(path)
    else:
        sheets = [read_sequence(path, read_text(path))]
    if not any(len(sheet.boxes) for sheet in sheets):
        raise LabelError(f"{path}: holds no boxes. {_REMEDY}")
    return sheets


def _read_archive(path: Path) -> list[Sheet]:
    try:
        with zipfile.ZipFile(path) as archive:
            root = zipfile.Path(archive)
            names = [name for name in sorted(archive.namelist()) if all(map(_counts, name.split("/")))]
            return _read_all([root / name for name in names])
    except (OSError, zipfile.BadZipFile) as error:
        raise unreadable(path, error) from error


def _files_in(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    for folder, folders, files in os.walk(root, onerror=refuse):
        folders[:] = sorted(filter(_counts, folders))
        yield from (Path(folder, name) for name in sorted(filter(_counts, files)))


def _counts(name: str) -> bool:
    return bool(name) and not name.lower().startswith((".", "__macosx", "readme", "license", "seqmaps"))


def _read_document(file: File) -> list[Sheet]:
    return (read_coco if file.name.lower().endswith(".json") else read_cvat)(file) or []


def _read_all(files: list[File]) -> list[Sheet]:
    name_files = [file for file in files if file.name.lower() in NAME_FILES]
    name_files.sort(key=lambda file: NAME_FILES.index(file.name.lower()), reverse=True)
    classes = {_folder_of(file): Classes.read(file) for file in name_files}
    sheets, labelled = [], []
    for file in files:
        name = file.name.lower()
        if name.endswith((".json", ".xml")):
            sheets += _read_document(file)
        elif name.endswith(".txt") and name not in (*NAME_FILES, *_LISTS):
            text = read_text(file)
            if name == "gt.txt" or text.lstrip().partition("\n")[0].count(",") >= 5:
                sheets.append(read_sequence(file, text))
            else:
                above = (classes[folder] for folder in Path(str(file)).parents if folder in classes)
                sheets.append(read_yolo(file, text, next(above, Classes())))
                labelled.append(file)
    if labelled and any(file.name.lower().endswith((".yaml", ".yml")) for file in name_files):
        sheets += backgrounds((file for file in files if file.name.lower().endswith(_PICTURES)), labelled)
    return sheets


def _folder_of(file: File) -> Path:
    return Path(str(file)).parent
