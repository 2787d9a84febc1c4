"""Dice seeded by several parts."""

from industrynav_ros.world import dice


class Dice(dice.Dice):
    def __init__(self, *seed: object) -> None:
        super().__init__("/".join(map(str, seed)))
