"""ROS 2 messages and bag files, without ROS."""
