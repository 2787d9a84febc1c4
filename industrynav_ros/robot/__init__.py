"""A real robot, without ROS: driver files, how an action becomes velocities, and when it must stand."""
