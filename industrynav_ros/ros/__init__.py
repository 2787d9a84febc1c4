"""Thin adapters between ROS messages and the core. The only layer that imports ROS."""
