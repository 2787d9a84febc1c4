"""A paragraph for a paper's methods section, with the exact settings of the rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from industrynav_ros.control.footprint import Corners
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.fields import Body
from industrynav_ros.core.schema import validate
from industrynav_ros.core.text import one_line
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.harness.results import cautions
from industrynav_ros.harness.scoring import counted
from industrynav_ros.models.client import MAX_BUDGET_GROWTH
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.results import TAG_MEANINGS, NavigationRow
from industrynav_ros.navigation.run_folder import NavigationManifest, task_of
from industrynav_ros.navigation.settings import SHIPPED
from industrynav_ros.navigation.stack import STACK, StackSettings

_STATISTICS = (
    "The main metric is safe_SR, the share of episodes that succeed with no contact of any kind, whoever "
    "moved. We give contacts with people, walking or standing, beside it, and rank by safe_SR, then by SR. "
    "Metrics are means over scored episodes; an episode that an outage or a stop cut short is not scored. "
    "Intervals are 95% score intervals with Student's t and a jackknife variance that resamples whole "
    "worlds with their tasks and repeats, or tasks where there is one world."
)


class _RobotFacts(BaseModel):
    """What the paragraph takes from `robot` in run.json."""

    base: str = Field(validation_alias=AliasPath("base", "name"))
    footprint: Body = Field(validation_alias=AliasPath("base", "footprint"))
    polygon: Corners | None = Field(None, validation_alias=AliasPath("base", "polygon"))
    speed: float = Field(validation_alias=AliasPath("base", "limits", "speed"))
    camera: str = Field(validation_alias=AliasPath("camera", "name"))
    safety: Safety


def methods_paragraph(rows: Sequence[NavigationRow]) -> str:
    """Rows that ran under the same conditions are described together."""
    groups = defaultdict(list)
    for row in rows:
        groups[f"{_suite(row.manifest)} {' '.join([*_rules(row), *_jobs_in_words(row)])}"].append(row)
    described = []
    for setup, members in groups.items():
        described += [*_evaluated(members), setup]
        if renderers := sorted({name for row in members for name in row.manifest.renderers}):
            described.append(f"Images were rendered by {' and '.join(renderers)}.")
    return one_line(" ".join([*described, _STATISTICS, *cautions(rows), rows[0].scoring.caveat]))


def _evaluated(rows: Sequence[NavigationRow]) -> Iterator[str]:
    """What all the models have in common is said once."""
    models = [_facts(row) for row in rows if row.manifest.settings.get("model")]
    shared = [fact for fact in models[0] if all(fact in facts for facts in models)] if models[1:] else []
    named = []
    for row in rows:
        told = shared if row.manifest.settings.get("model") else []
        own = [
            *(fact for fact in _facts(row) if fact not in told),
            *row.marks,
            f"{row.tally} episodes scored",
        ]
        named.append(f"{row.label} ({', '.join(own)})")
    yield f"We evaluated {'; '.join(named)}."
    if shared:
        yield f"Every model had: {', '.join(shared)}."
    for tag, meaning in TAG_MEANINGS.items():
        if any(tag in row.tags for row in rows):
            yield f"{tag.capitalize()} means that {meaning}."


def _facts(row: NavigationRow) -> list[str]:
    settings, hashes = row.manifest.settings, row.manifest.hashes
    facts = [f"planner {settings.get('planner')}"]
    if settings.get("model"):
        temperature, extra, cap = map(settings.get, ("temperature", "extra_body", "max_tokens"))
        facts += [
            f"model {settings['model']}",
            "the default temperature" if temperature is None else f"temperature {temperature}",
            f"a cap of {cap} reply tokens (up to {MAX_BUDGET_GROWTH} times that once cut)",
        ]
        if settings.get("planner") == "vlm":  # Any other planner decides for itself what its model sees.
            facts.append(f"a history of {counted(settings.get('history', 0), 'step')}")
            facts.append("the camera image" if settings.get("image") else "no camera image")
        facts += [f"extra request fields {json.dumps(extra, sort_keys=True)}"] if extra else []
    hashed = ("planner", "weights", "prompt")
    facts += [f"{name} SHA-256 {found[:12]}" for name in hashed if (found := hashes.get(name))]
    if options := settings.get("planner_options"):
        facts.append(f"options {json.dumps(options, sort_keys=True)}")
    facts += ["the top-down view"] if settings.get("top_down") else []
    return facts + sorted({note for result in row.scored for note in result.service_notes})


def _suite(manifest: NavigationManifest) -> str:
    if manifest.robot:
        return _robot(manifest, manifest.robot)
    worlds = sorted(manifest.worlds.items())
    digest = sha256("".join(world.sha256 for _, world in worlds))[:12]
    kind = "" if manifest.suite == SHIPPED else "unseen "
    kits = ", ".join(sorted({str(world.kit) for _, world in worlds}))
    repeats = sorted(set(Counter(map(task_of, manifest.episodes)).values()))
    runs = f"{repeats[0]} to {repeats[-1]} runs" if repeats[1:] else counted(sum(repeats), "run")
    return (
        f"We used industrynav_ros {manifest.version} with seed {manifest.settings.get('seed')} on "
        f"{counted(len(manifest.tasks), 'task')} in {counted(len(worlds), f'{kind}world')} "
        f"({', '.join(name for name, _ in worlds)}; joint SHA-256 {digest}, asset kit {kits}), "
        f"with {runs} of each task."
    )


def _jobs_in_words(row: NavigationRow) -> Iterator[str]:
    if not (budgets := row.manifest.search_budgets):
        return
    if row.manifest.robot:
        yield (
            f"Of the tasks, {len(budgets)} were given in words. Such an episode ended when the agent had "
            "stopped once for each named place. Its success was not judged."
        )
        return
    by_kind = {
        f"{r.episode.kind} ({r.episode.protocol.max_steps} steps"
        f"{f' or {r.episode.protocol.time_limit:g} s' * r.episode.protocol.is_continuous})"
        for r in row.results
        if r.episode.instruction
    }
    yield (
        f"Of the tasks, {len(budgets)} were given in words, with no coordinates, and had these budgets: "
        f"{', '.join(sorted(by_kind))}. Such an episode ended when the agent had stopped once for each "
        "named place, and succeeded if it had stopped at all of them and, on a route, had passed the "
        "landmarks in their order. A breach of a signposted rule was counted, and did not undo a success."
    )


def _point_jobs(row: NavigationRow, course: str) -> list[str]:
    """How an episode with coordinates ended, unless every task was given in words."""
    if not (in_words := len(row.manifest.search_budgets)):
        return [f"An episode {course}"]
    return [f"An episode with coordinates {course}"] if in_words < len(row.manifest.tasks) else []


def _rules(row: NavigationRow) -> Iterator[str]:
    rules = row.manifest.part(Protocol, row.run.path)
    body, region = rules.body, rules.warning
    if row.conditions:
        listed = ", ".join(f"{key} {value:g}" for key, value in row.conditions.items())
        yield f"The conditions were {listed}, and scores were judged on the true poses and depth."
    if rules.is_continuous and not row.manifest.robot:
        is_a_stack = row.manifest.settings.get("planner") == STACK
        yield from _driving(rules, _real_time(rules, row) if is_a_stack else _decisions(rules, row))
        return
    moves = f"moved {rules.stride:g} m forward, turned {rules.turn_deg:g} degrees or stopped"
    step = f"At each step the agent {moves}"
    if rules.is_continuous:
        step = "A controller drove the robot to each of the planner's intents"
    yield f"{step}."
    yield from _point_jobs(
        row,
        f"ended {_end(rules)} or after {counted(rules.max_steps, 'step')}, and succeeded if it ended within "
        f"{rules.goal_radius:g} m of the goal.",
    )
    warning = (
        "A frame was a warning if any range was "
        f"below {region.distance:g} m in a centred trapezoid from {region.top:g} to {region.bottom:g} of "
        f"the image's height, {region.top_width:g} to {region.bottom_width:g} of its width wide."
    )
    if row.manifest.robot:
        yield f"{warning} The floor was left out. A bumper hit or a stall while driving was a collision."
        yield "A touch while the robot stood was a contact."
        return
    yield f"A forward that covered less than {rules.collision_share * 100:g}% of its stride was a collision."
    for name, world in sorted(row.manifest.worlds.items()):
        if (world.stride, world.goal_radius) != (rules.stride, rules.goal_radius):
            yield f"In {name} the stride was {world.stride:g} m and the goal radius {world.goal_radius:g} m."
    yield (
        f"The body had a radius of {body.radius:g} m and a height of {body.height:g} m, with a "
        f"{_camera(rules)}. {warning}"
    )
    yield (
        f"{_traffic(rules)} A step took {rules.step_duration:g} s of world time, and the world "
        f"{'moved on during model calls' if rules.latency else 'waited while the planner thought'}."
    )


def _decisions(rules: Protocol, row: NavigationRow) -> str:
    thinking = "its measured time" if rules.latency else f"{rules.thinking_time:g} s"
    course = (
        f"ended {_end(rules)} or after {rules.time_limit:g} s or {counted(rules.max_steps, 'decision')}, "
        f"and succeeded within {rules.goal_radius:g} m of the goal."
    )
    opening = " ".join(["Under the preset industrial, time was continuous.", *_point_jobs(row, course)])
    return (
        f"{opening} Decisions were at least {rules.decision_period:g} s apart. "
        f"One by a model took {thinking}, in which the robot drove on to the last target. A target was "
        f"cut to {rules.intents.reach:g} m, and lapsed after {rules.intents.lapse:g} s."
    )


def _real_time(rules: Protocol, row: NavigationRow) -> str:
    settings, source = row.manifest.settings, str(row.run.path)
    stack = validate(StackSettings, settings.get("stack", {}), source)
    factor = validate(float, settings.get("real_time_factor", 1.0), source)
    return (
        f"Under the preset industrial, the world ran at a real-time factor of {factor:g}, and was never "
        f"more than {stack.max_lag:g} s late. An episode ended on arrival, when the stack gave up, or after "
        f"{min(rules.time_limit, rules.max_steps * rules.decision_period):g} s, and succeeded within "
        f"{rules.goal_radius:g} m of the goal. The stack had exact odometry and our controller's sensors, "
        f"with colour at the size of that depth. A command lapsed after {stack.command_timeout:g} s."
    )


def _driving(rules: Protocol, course: str) -> Iterator[str]:
    body, drive, sensors, movers = rules.body, rules.drive, rules.controller, rules.movers
    yield course
    yield (
        f"The body was a differential drive with a radius of {body.radius:g} m and a height of "
        f"{body.height:g} m, limited to {drive.speed:g} m/s ({drive.reverse_speed:g} in reverse) and "
        f"{drive.turn_speed:g} rad/s, which accelerated at {drive.acceleration:g} and braked at "
        f"{drive.braking:g} m/s per second."
    )
    yield (
        f"It had {'a' if rules.scan else 'no'} planar scan, {'a' if rules.map else 'no'} map, and a "
        f"{_camera(rules)}. Its controller got {sensors.width} x {sensors.height} depth "
        f"at {sensors.rate:g} Hz."
    )
    yield _traffic(rules)
    if not movers.frozen:
        reactions = (
            f"People stepped aside or waited, but for {100 * movers.distracted:g}% who were distracted, and "
            "vehicles braked in their lanes."
        )
        yield reactions if movers.reactive else "Nobody gave way."


def _robot(manifest: NavigationManifest, robot: Mapping[str, Any]) -> str:
    facts = validate(_RobotFacts, robot, "run.json")
    shape = f"a footprint of {len(facts.polygon)} corners within a radius" if facts.polygon else "a radius"
    return (
        f"We used industrynav_ros {manifest.version} on {counted(len(manifest.tasks), 'goal')}, with the "
        f"drivers {facts.base} for the base and {facts.camera} for the camera. The robot had {shape} "
        f"of {facts.footprint.radius:g} m, drove at up to {facts.speed:g} m/s, and halted for anything "
        f"within {facts.safety.gap:g} m of the rest of its stride. Poses are the robot's own estimates."
    )


def _end(rules: Protocol) -> str:
    return "when the agent chose to stop" if rules.stop_is_final else "on arrival"


def _camera(rules: Protocol) -> str:
    size, camera = rules.image_size, rules.camera
    view = f"field of view {camera.fov_deg:g} degrees, pitch {camera.pitch_deg:g}"
    return f"{size} x {size} RGB-D camera at {camera.height:g} m ({view})"


def _traffic(rules: Protocol) -> str:
    movers = rules.movers
    motion = (
        f"moved at up to {movers.worker_speed:g}, {movers.forklift_speed:g} and {movers.robot_speed:g} m/s, "
        f"and halted for {movers.halt_time:g} s after a contact"
    )
    return (
        f"Workers, forklifts and robots {'stood still' if movers.frozen else motion}"
        f"{', starting from a seeded time' if movers.shuffled else ''}."
    )
