"""The small network: what it looks at, its layers, and running it. `detection.learning` trains it."""
