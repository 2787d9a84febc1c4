"""A node's publishers and subscriptions for our own topics."""
