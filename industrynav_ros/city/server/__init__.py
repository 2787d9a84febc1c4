"""Drones and cars over HTTP: the routes, their clients, and the web console."""
