"""The real-time simulator, of a robot or of a vehicle."""

from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.namespaces import held_name


def run(ros: StandaloneIO, settings: LiveSettings) -> None:
    if settings.vehicle == "robot":
        from industrynav_ros.ros.live.simulated_robot import simulate
    else:
        from industrynav_ros.ros.live.simulated_vehicle import simulate
    namespace = ros.node.get_namespace()
    # Not the namespace itself, which `robot` may share.
    taken = f"Another simulator runs in {namespace}. Choose another --namespace."
    with held_name(f"{namespace.rstrip('/')}/sim_node", taken):
        simulate(ros, settings)
