"""The commands that join several folders: each picks an engine or a product, and hands its arguments on."""
