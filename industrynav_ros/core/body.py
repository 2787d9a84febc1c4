"""The size of a robot's body."""

from pydantic import Field

from industrynav_ros.core.schema import Schema


class Body(Schema):
    """An upright cylinder."""

    radius: float = Field(0.3, ge=0.01, le=2, description="Of the body, an upright cylinder, in metres.")
    height: float = Field(1.2, ge=0.01, le=3, description="Of the body, in metres.")
