"""ROS 2 messages without ROS: what the nodes publish, and what bags hold."""
