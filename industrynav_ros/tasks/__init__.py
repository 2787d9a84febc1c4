"""Tasks beyond navigation."""
