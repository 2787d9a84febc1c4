"""`industrynav sim` for `ros2 launch`: a warehouse in real time, as a robot that takes cmd_vel."""

from industrynav_ros.ros.launching.actions import describe

ARGUMENTS = {
    "world": "A warehouse's name or file",
    "vehicle": "robot, drone or car",
    "task": "Start where this task does",
    "start": "Or start at X,Y,YAW, in metres and degrees",
    "noise": "Of depth at 1 m, in metres",
    "holes": "The share of each depth image that is invalid",
    "delay": "Seconds by which every sensor's messages come late",
    "seed": "Sets all randomness",
    "real_time_factor": "World seconds in a second",
    "paused": "true waits for the service resume",
    "rviz": "true opens RViz",
    "namespace": "Of every topic; /sim unless given",
    "config": "A settings file",
    "set": "Other settings, as KEY=VALUE pairs separated by spaces",
}


def generate_launch_description():
    return describe(__file__, "sim", ARGUMENTS)
