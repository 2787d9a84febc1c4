"""`sim` and `replay`: nodes that play in real time."""
