"""Picks the rendering backend: a GPU, else our rasteriser, else Mesa's software one."""

import functools
import logging
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from industrynav_ros.core.errors import IndustryNavError, InputError

if TYPE_CHECKING:
    from industrynav_ros.render.drawing import Drawing, RenderBackend

log = logging.getLogger(__name__)
_VARIABLE = "INDUSTRYNAV_RENDERER"
_GPU_FILES = ("dri/renderD*", "nvidia[0-9]*", "nvhost-gpu", "dxg")
_SOFTWARE = ("llvmpipe", "softpipe", "Software")


class Device(NamedTuple):
    name: str
    """Equal names give equal pixels."""
    backend: Callable[["Drawing"], "RenderBackend"]


def device() -> Device:
    choices: dict[str, Callable[[], Device]] = {"auto": _fastest, "cpu": _cpu, "opengl": _opengl}
    choice = os.environ.get(_VARIABLE) or "auto"
    if choice.lower() not in choices:
        raise InputError(f"{_VARIABLE} is {choice!r:.40}. Set it to auto, cpu or opengl.")
    return choices[choice.lower()]()


def device_among(names: Collection[str]) -> Device:
    """One that has one of these names, if this machine has it, and else the usual one."""
    for find in (device, _cpu, _opengl) if names else ():
        with suppress(IndustryNavError):
            if (found := find()).name in names:
                return found
    return device()


def renderer_name() -> str:
    return device().name


@functools.cache
def _fastest() -> Device:
    if gpu := _gpu():
        return gpu
    try:
        return _cpu()
    except IndustryNavError as no_cpu:
        try:
            mesa = _opengl()
        except IndustryNavError as no_opengl:
            raise IndustryNavError(f"The simulator cannot draw. {no_cpu} Or else: {no_opengl}") from None
        log.warning("Drawing with %s, which is several times slower. %s", mesa.name, no_cpu)
        return mesa


def _gpu() -> Device | None:
    """Without a device file there is no need to load Mesa, only to learn that it has no GPU."""
    if any(any(Path("/dev").glob(pattern)) for pattern in _GPU_FILES):
        with suppress(IndustryNavError):
            found = _opengl()
            return None if any(word in found.name for word in _SOFTWARE) else found
    return None


def _cpu() -> Device:
    from industrynav_ros.render.cpu.backend import CpuBackend
    from industrynav_ros.render.cpu.build import NAME, rasteriser

    return Device(NAME, functools.partial(CpuBackend, rasteriser()))


def _opengl() -> Device:
    from industrynav_ros.render.gl.backend import GlBackend
    from industrynav_ros.render.gl.context import driver_name

    return Device(driver_name(), GlBackend)
