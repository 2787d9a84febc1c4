"""World and camera in, pixels out."""
