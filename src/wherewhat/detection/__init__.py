"""The detector that is learned from motion."""
