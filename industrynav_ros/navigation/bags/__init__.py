"""Recording an episode's bag, playing it, and scoring anybody's."""
