"""Learn what moves in a fixed camera's scene, then detect, track and report it."""
