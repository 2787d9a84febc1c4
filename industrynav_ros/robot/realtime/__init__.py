"""The simulator in real time, without ROS: a clock, a body that takes velocities, and its sensor streams."""
