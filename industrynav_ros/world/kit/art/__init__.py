"""The painters of the textures."""
