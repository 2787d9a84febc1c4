"""The colours of the video and of the live displays."""

PAPER, INK, SOFT = "#14181e", "#f2f4f7", "#9aa3af"
BLUE, GREEN, AMBER, RED = "#1565e0", "#14b368", "#f0b429", "#ff5a47"
