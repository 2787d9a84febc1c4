"""A real robot's rules: how an action becomes velocities, and when it must stand. None of it needs ROS."""
