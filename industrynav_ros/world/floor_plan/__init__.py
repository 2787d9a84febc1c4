"""A `map_server` floor plan as a world."""
