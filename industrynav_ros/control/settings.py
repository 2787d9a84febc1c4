"""The margins of the warning and stop rules."""

from pydantic import Field

from industrynav_ros.core.schema import Schema


class WarningRule(Schema):
    distance: float = Field(1.0, gt=0, le=100, description="A range below this in the region is a warning.")
    top: float = Field(0.55, ge=0, le=1, description="The region's upper edge, as a share of the image.")
    bottom: float = Field(0.80, ge=0, le=1, description="Its lower edge.")
    top_width: float = Field(0.28, gt=0, le=1, description="The width of its upper edge, which is centred.")
    bottom_width: float = Field(0.76, gt=0, le=1, description="The width of its lower edge.")


class Safety(Schema):
    gap: float = Field(0.25, ge=0.05, le=2, description="Metres kept free ahead of the footprint.")
    side_gap: float = Field(0.05, ge=0, le=1, description="Metres kept free beside and above it.")
    floor: float = Field(0.04, ge=0.01, le=0.3, description="Lower points are floor, in metres.")
    blind_share: float = Field(0.6, ge=0.1, le=0.95, description="More invalid depth ahead is blindness.")
    node_timeout: float = Field(0.5, ge=0.1, le=5, description="A node that is silent so long is lost.")
    patience: float = Field(10.0, ge=1, le=600, description="Seconds to stand and wait for a fault to pass.")
