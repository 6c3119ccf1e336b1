"""The command `events`."""
