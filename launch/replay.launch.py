"""`industrynav replay` for `ros2 launch`: an episode's bag, with its camera as raw images again."""

from industrynav_ros.ros.launching.actions import describe

ARGUMENTS = {
    "bag": "An episode's folder, or its bag",
    "real_time_factor": "World seconds in a second",
    "paused": "true waits for the service resume",
    "rviz": "true opens RViz",
    "namespace": "Of every topic",
}


def generate_launch_description():
    return describe(__file__, "replay", ARGUMENTS)
