"""Nodes as processes: started together, answered, watched, and never left behind.

The command's process is the supervisor. It starts one fork server for a group of nodes, which imports what
they share and then forks each of them.
"""
