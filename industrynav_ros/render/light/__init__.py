"""Light that is worked out once for a world, so that a frame only looks it up."""
