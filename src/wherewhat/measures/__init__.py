"""Answers from stored tracks: crossings, visits, counts, distances and the animals of an arena."""
