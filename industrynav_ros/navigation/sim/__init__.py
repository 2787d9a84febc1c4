"""Reset and step a world; sample and prove its tasks."""
