"""Writing rosbag2 bags, reading them, and scoring from them."""
