"""Spatial questions about a warehouse frame: the data set's format, its scoring, and solvers."""
