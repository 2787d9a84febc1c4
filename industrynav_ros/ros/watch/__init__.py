"""`--rviz`: the displays beside a run."""
