"""Cities: building them, their traffic, drones and cars, the embodied tasks and the server."""
