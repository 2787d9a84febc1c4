"""Runs any body in real time: the clock, its pausing, and the streams."""

from contextlib import closing
from typing import NoReturn

from industrynav_ros.nodes.port import Port
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.runs.live.pace import Pace
from industrynav_ros.runs.live.plant import Plant
from industrynav_ros.runs.live.settings import LiveSettings
from industrynav_ros.runs.live.stream import TOPICS, Stream


def stream(
    port: Port, plant: Plant, renderer: Renderer, settings: LiveSettings, grain: float = 0.0
) -> NoReturn:
    """Commands come through callbacks on `port`. With a `grain`, time moves in whole steps of it."""
    port.advertise([*TOPICS, *(topic for topic, _ in plant.posts())])
    with closing(Stream(plant, renderer, settings, port)) as streams:
        pace = Pace(settings.real_time_factor, settings.paused)
        port.offer_pause(pace)
        port.ready()
        while True:
            port.spin(pace.until_tick())
            for dt in pace.steps(grain):
                streams.tick(dt)
                port.spin(0)  # Catching up takes many steps, during which fresh commands must not wait.
