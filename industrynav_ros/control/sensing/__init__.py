"""What the controller knows of its surroundings: obstacles, moving things, and where traffic runs."""
