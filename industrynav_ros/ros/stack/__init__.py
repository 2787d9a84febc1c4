"""`eval --planner cmd_vel`: somebody's navigation stack drives the simulated body, in real time."""
