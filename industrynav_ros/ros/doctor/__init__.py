"""What `doctor` finds on a robot's live graph. It only listens."""
