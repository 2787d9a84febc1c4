"""A node that sticks in compiled code which keeps the GIL, as Fast DDS can when a node is destroyed."""

import ctypes

import psutil

from industrynav_ros.core.errors import InputError
from support.runs import shared_memory_of


def stick():
    for file in shared_memory_of(psutil.Process()):
        file.unlink()
    ctypes.PyDLL(None).system(b"echo sticking; sleep 600")


def run(ros, when):
    ros.close = stick
    if when == "at work":
        stick()
    if when == "after an error":
        raise InputError("Its own words.")
    if when == "after a bug":
        raise IndexError
    return "its result"
