"""Checks that all of a stored run follows from its decisions, replies and worlds."""
