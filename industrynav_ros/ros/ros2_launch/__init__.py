"""What the files in launch/ share. `ros2 launch` lacks our dependencies, so none is imported here."""
