"""Measure whether vision-language models can navigate a busy warehouse safely."""

__version__ = "0.1.0"
