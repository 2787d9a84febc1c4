"""How the controller chooses its way: a costmap, the cost to go, and rollouts of manoeuvres."""
