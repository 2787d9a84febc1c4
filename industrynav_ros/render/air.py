"""The look of open air. The sky goes from HORIZON to ZENITH with the root of the sine of the elevation."""

HORIZON = (0.80, 0.87, 0.93)
ZENITH = (0.27, 0.49, 0.84)
HAZE = 3000.0
"""The depth in metres at which half of a thing's colour is the horizon's."""
