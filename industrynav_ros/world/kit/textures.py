"""Every texture by name."""

import numpy as np
from numpy.typing import NDArray

TILES = {"concrete": 5.0, "block": 1.6, "cladding": 2.0, "panel": 4.0, "roof": 4.0, "hazard": 0.5}
"""The metres that one repeat covers, for textures that tile both ways."""
TEXTURES = (
    "plain",
    *TILES,
    *"paint windows wood carton cartons carton_tops drum drum_lid drum_labels crate ibc pallet_side pallet_deck wrap sacks beam upright tote container container_doors container_name cloth face vest_yellow vest_orange tread wheel digits floor_paint roller_door trailer exit_door stair office office_door bollard fence cone rollers conveyor_side drawers tools screen robot_face recycling extinguisher sign_forklifts sign_pedestrians sign_helmet sign_vest sign_no_smoking sign_no_entry sign_flammable sign_toxic sign_voltage sign_wet_floor sign_speed_limit sign_stop sign_exit sign_first_aid sign_extinguisher sign_shipping sign_receiving".split(),
)


def texture(name: str) -> NDArray[np.uint8]:
    return np.full((4, 4, 3), 255 if name == "plain" else 200, np.uint8)
