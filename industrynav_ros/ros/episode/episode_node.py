"""The owner of a simulated run: it plans it, decides what happens next in each graph, and scores it."""

import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.harness.engines import Ticks, run_campaign
from industrynav_ros.navigation.display_topics import LAST_LOOK
from industrynav_ros.navigation.estimate import refuse_dear_sweep
from industrynav_ros.navigation.jobs import EpisodeCampaign
from industrynav_ros.navigation.plan import NavigationPlan, make_plan
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.progress import log_ending
from industrynav_ros.navigation.sequence import run_episode
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.ros.episode.costs import serve_campaign
from industrynav_ros.ros.episode.external import await_monitor, await_planner
from industrynav_ros.ros.episode.owner import planner_facts, planning_again, report
from industrynav_ros.ros.episode.rig import GraphRig
from industrynav_ros.ros.executables import SIMULATOR
from industrynav_ros.ros.graph import graph_of
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.membership import announced, convene
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.process import pause_with_launcher


def run(io: NodeIO, settings: Settings) -> None:
    with planning_again():
        plan = make_plan(settings)
    refuse_dear_sweep(plan)

    def on_progress(progress: Progress) -> None:
        log_ending(progress, len(plan.rows) > 1)
        io.output(progress)
        pause_with_launcher()

    if plan.scores_a_stack:
        from industrynav_ros.ros.stack.engine import stack_engine

        engine = stack_engine(io, plan)
    else:
        io.spin_in_background()
        engine = partial(_run_campaign, io, plan)
    io.output((out := plan.folder()).path)
    report(io, plan.execute(out, engine, on_progress))


def _run_campaign(io: NodeIO, plan: NavigationPlan, campaign: EpisodeCampaign) -> Ticks:
    settings = plan.settings
    if settings.engine in ("local", "dask"):
        from industrynav_ros.navigation.local import run_job

        yield from run_campaign(campaign, run_job, settings, settings.parallel)
        return
    folders = {label: row.store.path for label, row in campaign.rows.items()}
    graph = graph_of(plan, on_a_robot=False, folders=folders)
    graphs = [GraphIO(io, graph, namespace) for namespace in ("", *io.wiring.graphs)]
    with announced(graphs), ThreadPoolExecutor(len(graphs), "graph") as pool:
        try:
            running = [pool.submit(_run_graph, ros, plan, campaign) for ros in graphs]
            for ended in wait(running, return_when=FIRST_EXCEPTION).done:
                ended.result()
        except BaseException:
            io.abort(IndustryNavError("The run has ended."))
            raise
        time.sleep(LAST_LOOK * settings.rviz)


def _run_graph(ros: GraphIO, plan: NavigationPlan, campaign: EpisodeCampaign) -> None:
    serve_campaign(ros, campaign)
    renderer = convene(ros, planner_facts(plan.rows))[SIMULATOR].renderer
    timeout = plan.settings.action_timeout
    if not ros.graph.monitor:
        await_monitor(ros, timeout)
    stamp, has_external = 0, False
    while job := campaign.next_job():
        if job.agent.planner == EXTERNAL and not has_external:
            await_planner(ros, timeout)
            has_external = True
        campaign.note(job.key, "renderers", renderer)
        rig = GraphRig(ros, job, stamp, timeout)
        run_episode(job, rig, campaign)
        stamp = rig.stamp
