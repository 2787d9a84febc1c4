"""What the middlewares other than Fast DDS need: Cyclone DDS's settings. No ROS is imported here."""

import os

from industrynav_ros.ros.namespaces import domain_id

_MAX_PARTICIPANT_INDEX = 99
"""Cyclone's own default after 0.10. Humble has 9 and Jazzy 32, and each process takes one index."""


def cyclone_variables(simulated: bool) -> dict[str, str]:
    """The variables to add to a node's environment. Other middlewares ignore them.

    They make room for a run's processes where there is no multicast, as on localhost. With `simulated`,
    processes that stand still for up to an hour are not given up, which a robot's must be.
    """
    # The standard puts a participant's last port at 7411 + 250 * domain + 2 * index. Cyclone does not start
    # if that of the highest index is no port.
    highest = min(_MAX_PARTICIPANT_INDEX, (65535 - 7411 - 250 * domain_id()) // 2)
    settings = f"<MaxAutoParticipantIndex>{highest}</MaxAutoParticipantIndex>"
    if simulated:
        settings += "<LeaseDuration>3600 s</LeaseDuration>"  # The longest that Cyclone accepts.
    sources = [f"<CycloneDDS><Domain><Discovery>{settings}</Discovery></Domain></CycloneDDS>"]
    if own := os.environ.get("CYCLONEDDS_URI"):
        sources.append(own)  # Of two sources that set one value, the later counts.
    return {"CYCLONEDDS_URI": ",".join(sources)}
