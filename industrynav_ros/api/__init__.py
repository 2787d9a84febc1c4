"""What users call from Python: a function per command."""
