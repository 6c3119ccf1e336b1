"""Searching a store for events: when, where, what was not seen, and clips of what is found."""
