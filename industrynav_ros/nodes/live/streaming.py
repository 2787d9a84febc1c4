"""Runs any body in real time: the clock, its pausing, and the streams."""

from contextlib import closing
from typing import NoReturn

from industrynav_ros.nodes.messaging.standalone_io import StandaloneIO
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.runs.live.pace import Pace
from industrynav_ros.runs.live.plant import Plant
from industrynav_ros.runs.live.settings import LiveSettings
from industrynav_ros.runs.live.stream import TOPICS, SensorStreams


def stream(
    ros: StandaloneIO, plant: Plant, renderer: Renderer, settings: LiveSettings, grain: float = 0.0
) -> NoReturn:
    """Commands come through callbacks on `ros`. With a `grain`, time moves in whole steps of it."""
    ros.advertise([*TOPICS, *(topic for topic, _ in plant.posts())])
    with closing(SensorStreams(plant, renderer, settings, ros)) as streams:
        pace = Pace(settings.real_time_factor, settings.paused)
        ros.offer_pause(pace)
        ros.ready()
        while True:
            ros.spin(pace.until_tick())
            for dt in pace.steps(grain):
                streams.tick(dt)
                ros.spin(0)  # Catching up takes many steps, during which fresh commands must not wait.
