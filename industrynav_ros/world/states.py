"""Where movers are at one instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from industrynav_ros.core.pose import Pose
from industrynav_ros.core.schema import Schema


class MoverState(NamedTuple):
    """Where a mover is at one instant. `walked` sets the angle of its limbs."""

    pose: Pose
    walked: float
    z: float = 0.0


@dataclass(frozen=True, eq=False)
class MoverStates(Sequence[MoverState]):
    """The state of every mover of a world, as arrays. The pose of an absent mover is NaN."""

    table: NDArray[np.float64]
    """Rows of x, y, yaw, walked and z."""

    @classmethod
    def of(cls, states: Sequence[MoverState]) -> "MoverStates":
        if isinstance(states, MoverStates):
            return states
        return cls(np.array([(*pose, walked, z) for pose, walked, z in states], dtype=float).reshape(-1, 5))

    @property
    def poses(self) -> NDArray[np.float64]:
        """Rows of x, y and yaw."""
        return self.table[:, :3]

    @property
    def walked(self) -> NDArray[np.float64]:
        return self.table[:, 3]

    @property
    def z(self) -> NDArray[np.float64]:
        return self.table[:, 4]

    @property
    def present(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.table[:, 0]))

    def joined(self, others: Sequence[MoverState]) -> "MoverStates":
        """These, followed by `others`."""
        return MoverStates(np.r_[self.table, MoverStates.of(others).table])

    def __len__(self) -> int:
        return len(self.table)

    @overload
    def __getitem__(self, index: int) -> MoverState: ...
    @overload
    def __getitem__(self, index: slice) -> "MoverStates": ...
    def __getitem__(self, index: int | slice) -> "MoverState | MoverStates":
        if isinstance(index, slice):
            return MoverStates(self.table[index])
        x, y, yaw, walked, z = self.table[index].tolist()
        return MoverState(Pose(x, y, yaw), walked, z)


class MoverSettings(Schema):
    frozen: bool = Field(False, description="Movers stand where they start.")
    shuffled: bool = Field(False, description="The seed picks the time at which an episode starts.")
    density: float = Field(1.0, ge=0, le=4, description="Times as many movers as the world has.")
    reactive: bool = Field(
        False, description="People and vehicles give way to the robot and each other. On in `industrial`."
    )
    distracted: float = Field(0.2, ge=0, le=1, description="The share of people who do not, all the same.")
    worker_speed: float = Field(1.2, gt=0, le=5, description="In m/s.")
    forklift_speed: float = Field(2.5, gt=0, le=5, description="In m/s.")
    robot_speed: float = Field(1.5, gt=0, le=5, description="In m/s.")
    halt_time: float = Field(
        4.0, gt=0, le=1e6, description="Seconds that a mover waits after touching the agent."
    )
