"""The step sequence, episodes, the run folder, bags, resume and the in-process engine."""
