"""Listening to a real robot's drivers, whatever their QoS, types and clocks."""
