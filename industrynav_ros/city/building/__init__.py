"""From a street map, real or generated, to a city with traffic."""
