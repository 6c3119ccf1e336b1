"""The command `name`."""
