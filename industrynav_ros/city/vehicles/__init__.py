"""A drone and a car that move continuously through any world, with their sensors."""
