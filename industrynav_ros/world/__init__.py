"""The scene as data: files, geometry, movers, signs, generators, importers and exporters."""
