"""Poses, actions, observations, settings and errors: the vocabulary of every other layer."""
