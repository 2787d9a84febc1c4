"""Frames, masks and questions from generated warehouses, with labels from their geometry."""
