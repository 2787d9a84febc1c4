"""Depth in; warnings, corridors and regions out."""
