"""Every published figure comes from here: `python -m benchmarks`."""
