"""The assets that cities are built of."""
