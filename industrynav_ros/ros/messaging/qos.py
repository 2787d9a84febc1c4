"""Quality of service: ours, and what a publisher of someone else's offers."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

# These leave out rclpy's own warnings of mismatched QoS and types. Each is one more thing that the executor
# prepares before every wait, which delays a robot's stop.
QUIET_PUBLISHER = {"event_callbacks": PublisherEventCallbacks(use_default_callbacks=False)}
QUIET_SUBSCRIPTION = {"event_callbacks": SubscriptionEventCallbacks(use_default_callbacks=False)}


def qos(depth: int, latched: bool = False, reliable: bool = True) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def is_reliable(profile: Any) -> bool:
    return bool(profile.reliability == ReliabilityPolicy.RELIABLE)


def is_latched(profile: Any) -> bool:
    return bool(profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)
