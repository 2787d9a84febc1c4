"""The cost limit across nodes: planner_node asks before each request, and episode_node answers."""

import threading
from dataclasses import replace
from itertools import count

from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.harness.campaign import Key, Note
from industrynav_ros.models.backend import Reservation, ServedBy
from industrynav_ros.navigation.jobs import EpisodeCampaign
from industrynav_ros.ros.graph import CALL, REPLY, CampaignCall, CampaignReply
from industrynav_ros.ros.messaging.graph_io import GraphIO

_ERRORS = {kind.__name__: kind for kind in (InputError, OutageError)}


class RemoteCampaign:
    """The methods of `Campaign` that a model needs. Any of a planner's threads may call them."""

    def __init__(self, ros: GraphIO) -> None:
        self._ros, self._numbers, self._lock = ros, count(), threading.Lock()

    def admit(self, key: Key, reservation: Reservation) -> ServedBy | None:
        return self._call(CampaignCall("admit", key, reservation))

    def claim(self, key: Key, source: ServedBy) -> ServedBy | None:
        return self._call(CampaignCall("claim", key, source=source))

    def settle(self, key: Key, reservation: Reservation, cost: float | None, is_used: bool) -> None:
        self._call(CampaignCall("settle", key, reservation, cost=cost, is_used=is_used))

    def note(self, key: Key, _kind: Note, tag: str) -> None:
        self._call(CampaignCall("note", key, tag=tag))

    def _call(self, call: CampaignCall) -> ServedBy | None:
        with self._lock:
            number = next(self._numbers)
            self._ros.publish(0, [(CALL, replace(call, number=number))])
            _, reply = self._ros.take(REPLY, lambda _, reply: reply.number == number)
        if reply.error:
            raise _ERRORS.get(reply.error_type, IndustryNavError)(reply.error)
        return reply.source


def serve_campaign(ros: GraphIO, campaign: EpisodeCampaign) -> None:
    """For as long as the node is spun."""

    def answer(stamp: int, call: CampaignCall) -> None:
        try:
            reply = CampaignReply(call.number, _carry_out(call, campaign))
        except IndustryNavError as error:
            reply = CampaignReply(call.number, error=str(error), error_type=type(error).__name__)
        ros.publish(stamp, [(REPLY, reply)])

    ros.listen(CALL, answer)


def _carry_out(call: CampaignCall, campaign: EpisodeCampaign) -> ServedBy | None:
    match call:
        case CampaignCall("admit", key, Reservation() as reservation):
            return campaign.admit(key, reservation)
        case CampaignCall("claim", key, source=ServedBy() as source):
            return campaign.claim(key, source)
        case CampaignCall("settle", key, Reservation() as reservation):
            campaign.settle(key, reservation, call.cost, call.is_used)
        case CampaignCall("note", key):
            campaign.note(key, "tags", call.tag)
    return None
