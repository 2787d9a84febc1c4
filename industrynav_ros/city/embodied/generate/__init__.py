"""Cases whose references come from the geometry of what is in view."""
