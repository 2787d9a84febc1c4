"""Baked lighting: computed once for a world, so that a frame only looks it up."""
