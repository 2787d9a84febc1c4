"""The scene as data: files, geometry, movers, occupancy, generators and importers."""
