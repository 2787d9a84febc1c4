"""Poses, cameras, errors, and reading and writing files."""
