"""The nodes of an episode's graph. A robot replaces some of them with those of `robot`."""
