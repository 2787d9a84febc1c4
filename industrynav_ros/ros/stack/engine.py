"""Runs the episodes of a stack, one after the other, inside episode_node."""

import logging
from collections.abc import Callable
from contextlib import closing
from functools import partial

from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.harness.engines import Ticks
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.plan import NavigationPlan
from industrynav_ros.navigation.records import Ending
from industrynav_ros.navigation.sequence import run_episode
from industrynav_ros.render.devices import renderer_name
from industrynav_ros.render.pool import RendererPool, shared_world
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.namespaces import held_simulator
from industrynav_ros.ros.stack.guard import require_own_namespace
from industrynav_ros.ros.stack.link import StackLink
from industrynav_ros.ros.stack.rig import StackRig
from industrynav_ros.world.density import with_density

log = logging.getLogger(__name__)


def stack_engine(io: NodeIO, plan: NavigationPlan) -> Callable[[EpisodeCampaign], Ticks]:
    """Raises an InputError, before any folder is made, if the node is in no place to send goals from."""
    require_own_namespace(io.node)
    return partial(_run_campaign, io, plan)


def _run_campaign(io: NodeIO, plan: NavigationPlan, campaign: EpisodeCampaign) -> Ticks:
    with (
        held_simulator(io.node.get_namespace()),
        closing(StackLink(io, plan.settings)) as link,
        closing(RendererPool()) as renderers,
    ):
        link.look_around()
        log.info("The stack is to take goals on %s, and drive on %s.", link.goals.name, link.cmd_vel)
        has_scores = campaign.total != len(plan.suite.episodes)
        while job := campaign.next_job():
            # Otherwise a last goal at which the stack is always silent could never be scored.
            link.has_driven |= has_scores and job.store.ending() is not None
            world = with_density(shared_world(job.world_file), job.episode.protocol.movers.density)
            with renderers.showing(world) as renderer:
                campaign.note(job.key, "renderers", renderer_name())
                _run_job(job, StackRig(link, plan.settings, job, world, renderer), campaign)
            yield


def _run_job(job: EpisodeJob, rig: StackRig, campaign: EpisodeCampaign) -> None:
    try:
        run_episode(job, rig, campaign)
    except (OutageError, InputError) as error:
        if isinstance(error, InputError):
            campaign.stop_row(job.key, str(error))
        rig.finish(ending := Ending("outage", str(error)))
        campaign.note_end(job.key, ending)
