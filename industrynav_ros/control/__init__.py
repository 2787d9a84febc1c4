"""The four actions, and the safety rules: depth in; free space, warnings and stop causes out."""
