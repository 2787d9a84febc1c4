"""What the monitor, the planner and the metrics node do when they run alone, in someone else's system."""
