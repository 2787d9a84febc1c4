"""Reinforcement learning: the Gymnasium environment, and its training worlds."""
