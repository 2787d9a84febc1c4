"""Depth in; ranges to obstacles, warnings and reasons to stop out."""
