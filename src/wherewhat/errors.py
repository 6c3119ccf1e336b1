"""Failures that a user can mend. Each message is one line: the file, the cause, the remedy."""


class WherewhatError(Exception):
    """Base of every error that is raised on purpose."""


class UsageError(WherewhatError, ValueError):
    """The call itself is wrong, whatever the files hold."""


class VideoError(WherewhatError):
    """A recording is missing or cannot be read."""


class ModelError(WherewhatError):
    """A model file is missing, damaged, too new, or was learned on another camera."""


class StoreError(WherewhatError):
    """A results folder is missing, damaged or too new."""


class OutputError(WherewhatError):
    """A result cannot be written."""


class NothingMovesError(WherewhatError):
    """The recordings hold no moving object to learn from."""


class WorkerError(WherewhatError):
    """A worker process or a cluster cannot be used."""
