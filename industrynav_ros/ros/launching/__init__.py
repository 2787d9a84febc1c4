"""Starting the nodes. The commands and the launch files start the same executables from one `Layout`.

`ros2 launch` lacks our dependencies, so `actions`, `arguments` and `layout` import none of them.
"""
