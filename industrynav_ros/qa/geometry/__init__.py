"""Answers without a model: a question becomes a small program, which runs on masks and depth."""
