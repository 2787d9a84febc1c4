"""The monitor, the planner and the metrics node, each with no other node of ours."""
