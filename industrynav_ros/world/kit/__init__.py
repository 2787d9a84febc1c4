"""The asset kit: everything that stands in a warehouse, made in code at true sizes."""
