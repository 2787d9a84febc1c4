"""A node that sticks in compiled code which keeps the GIL, as Fast DDS can when a node is destroyed."""

import ctypes

from industrynav_ros.core.errors import InputError


def stick():
    ctypes.PyDLL(None).system(b"echo sticking; sleep 600")


def run(ros, when):
    ros.close = stick
    if when == "at work":
        stick()
    if when == "after an error":
        raise InputError("Its own words.")
    return "its result"
