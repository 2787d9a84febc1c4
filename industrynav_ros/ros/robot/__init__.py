"""The nodes that differ on a real robot. The planner, the metrics and the recorder are those of `eval`."""
