"""Reading rosbag2 files, and the poses in them."""
