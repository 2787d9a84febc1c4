"""Importing this registers `IndustryNav-v0` with Gymnasium."""

import gymnasium

from industrynav_ros.navigation.environment import NavigationEnv, demonstrations

__all__ = ["NavigationEnv", "demonstrations"]

gymnasium.register("IndustryNav-v0", entry_point="industrynav_ros.gym:NavigationEnv")
