"""Planners: an observation in, an action out. `registry.py` lists them, and says how to add one."""
