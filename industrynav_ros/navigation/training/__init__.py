"""The simulator as a Gymnasium environment."""
