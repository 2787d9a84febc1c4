"""The warehouse benchmark: its protocol, simulator, planners, metrics, reports and Gymnasium environment."""
