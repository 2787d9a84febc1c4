"""`qa live`: questions about the camera's view."""
