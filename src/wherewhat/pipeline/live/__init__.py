"""The jobs on a live stream, where results must be written before the end is known."""
