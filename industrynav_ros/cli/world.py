"""`industrynav world ...`"""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import industrynav_ros
from industrynav_ros.cli.options import json_option
from industrynav_ros.cli.terminal import print_json, print_table
from industrynav_ros.core.errors import IndustryNavError, InputError

if TYPE_CHECKING:
    from industrynav_ros.world.library import MadeWorld

_FILE = click.Path(dir_okay=False, path_type=Path)
_out = click.option("--out", type=_FILE, required=True, help="The world file to write.")


@click.group()
def world() -> None:
    """List, draw, check, generate, import and export worlds."""


@world.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """List the shipped worlds."""
    worlds = industrynav_ros.list_worlds()
    if as_json:
        print_json([{"name": w.name, "kind": w.kind, "tasks": w.tasks} for w in worlds])
    else:
        rows = [(w.name, w.kind, w.tasks, w.description) for w in worlds]
        print_table(("Name", "Kind", "Tasks", "Description"), rows, prose=("Kind", "Description"))


@world.command()
@click.argument("name_or_file")
@click.option("--out", type=_FILE, help="The PNG to write.  [default: NAME.png]")
def show(name_or_file: str, out: Path | None) -> None:
    """Draw a world's plan, routes, tasks and sample views.

    NAME_OR_FILE is a name from `world list`, or a world file.
    """
    click.echo(f"Wrote {industrynav_ros.show_world(name_or_file, out=out)}.")


@world.command()
@click.argument("name_or_file")
@click.option("--new-tasks", is_flag=True, help="Write a copy with newly chosen tasks, and check that.")
@click.option("--out", type=_FILE, help="Where --new-tasks writes the copy.")
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the new tasks.")
@json_option
def check(name_or_file: str, new_tasks: bool, out: Path | None, seed: int, as_json: bool) -> None:
    """Prove again that the movers stay clear and every task can be solved without contact.

    NAME_OR_FILE is a name from `world list`, or a world file.
    """
    from industrynav_ros.navigation.worlds import check_world, renew_tasks

    if new_tasks != (out is not None):
        raise InputError("--new-tasks and --out FILE go together. Give both or neither.")
    if out is not None:
        _describe(renew_tasks(name_or_file, out, seed=seed), to_stderr=as_json)
    checked = out or name_or_file
    found = check_world(checked)
    if as_json:
        print_json({"tasks": list(map(asdict, found.tasks)), "problems": found.problems})
    elif found.tasks:
        rows = [(t.id, t.difficulty, t.distance, t.length, t.steps) for t in found.tasks]
        print_table(("Task", "Difficulty", "Straight line (m)", "Shortest path (m)", "Fewest steps"), rows)
    if found.problems:
        raise IndustryNavError("\n  ".join([f"{checked} fails its check:", *found.problems]))
    verdict = "every task can be solved without contact" if found.tasks else "it has no tasks"
    hint = "" if found.tasks or found.kind == "city" else " (see --new-tasks)"
    click.echo(f"{checked} passes: its movers stay clear, and {verdict}{hint}.", err=as_json)


@world.command()
@click.option(
    "--layout", metavar="NAME", help="The plan of a shipped world, by its name.  [default: the seed picks]"
)
@click.option(
    "--seed", type=int, default=100, show_default=True, help="Picks the world. The shipped ones have 1 to 12."
)
@click.option(
    "--size", metavar="LxW", help="Length and width in metres.  [default: 65x39, or 640x520 for a city]"
)
@click.option("--city", is_flag=True, help="A town with traffic instead. It needs the `city` extra.")
@_out
def generate(layout: str | None, seed: int, size: str | None, city: bool, out: Path) -> None:
    """Generate a warehouse with movers and four proved tasks, or a city."""
    sized = {} if size is None else {"size": _size(size)}
    if not city:
        _describe(industrynav_ros.generate_world(out, layout=layout, seed=seed, **sized))
    elif layout:
        raise InputError("--layout names a warehouse's plan. Leave it out with --city.")
    else:
        _describe(industrynav_ros.generate_city(out, seed=seed, **sized), is_city=True)


@world.command()
@click.argument("name_or_file")
@_out
def sign(name_or_file: str, out: Path) -> None:
    """Write a warehouse's signed twin, with the signs, rules and jobs in words that --jobs runs.

    NAME_OR_FILE is a name from `world list`, or a world file.
    """
    _describe(industrynav_ros.sign_world(name_or_file, out))


@world.command("import-map")
@click.argument("map_file", metavar="MAP.yaml", type=_FILE)
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the loads, movers and tasks.")
@_out
def import_map_command(map_file: Path, seed: int, out: Path) -> None:
    """Turn a map_server floor plan into a world with movers and proved tasks."""
    _describe(industrynav_ros.import_map(map_file, out, seed=seed))


@world.command("import-scene")
@click.argument("scene_file", metavar="FILE", type=_FILE)
@click.option("--scale", type=float, default=1.0, show_default=True, help="Multiplies every length.")
@click.option("--up", metavar="x|y|z", help="The axis that points up.  [default: as the file says]")
@click.option("--floor", type=float, help="The height of the storey to drive on.  [default: the lowest]")
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the movers and tasks.")
@_out
def import_scene_command(
    scene_file: Path, scale: float, up: str | None, floor: float | None, seed: int, out: Path
) -> None:
    """Turn a Gazebo world, or a glTF, COLLADA or OBJ file, into a world with movers and proved tasks."""
    _describe(industrynav_ros.import_scene(scene_file, out, seed=seed, scale=scale, up=up, floor=floor))


@world.command("import-osm")
@click.argument("osm_file", metavar="MAP.osm[.pbf]", type=_FILE)
@click.option("--bbox", metavar="W,S,E,N", help="The part to import, in degrees.  [default: all of it]")
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the facades and the traffic.")
@_out
def import_osm_command(osm_file: Path, bbox: str | None, seed: int, out: Path) -> None:
    """Turn an OpenStreetMap file into a city with traffic. It needs the `city` extra."""
    try:
        box = None if bbox is None else [float(part) for part in bbox.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--bbox: {bbox!r} is not four numbers. Give WEST,SOUTH,EAST,NORTH.") from None
    _describe(industrynav_ros.import_osm(osm_file, out, seed=seed, bbox=box), is_city=True)


@world.command("export")
@click.argument("name_or_file")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["sdf", "glb", "map"], case_sensitive=False),
    default="sdf",
    show_default=True,
    help="For Gazebo, for Blender and the like, or for map_server.",
)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", required=True, help="Where to write.")
def export_command(name_or_file: str, kind: str, out: Path) -> None:
    """Write a world as a Gazebo world with actors, as one GLB, or as a map.

    NAME_OR_FILE is a name from `world list`, or a world file.
    """
    click.echo(f"Wrote {industrynav_ros.export_world(name_or_file, out, format=kind)}.")


def _size(text: str) -> tuple[float, float]:
    found = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*[xX,*\u00d7]\s*(\d+(?:\.\d+)?)\s*", text)
    if not found:
        raise InputError(f"--size: {text!r} is no size. Give the length and width in metres, such as 65x39.")
    return float(found[1]), float(found[2])


def _describe(made: "MadeWorld", is_city: bool = False, to_stderr: bool = False) -> None:
    for note in made.notes:
        click.echo(f"Note: {note}", err=True)
    *most, last = (f"{count} {what}" for what, count in made.counts.items())
    beside = made.path.with_suffix(".npz") if is_city else made.beside
    files = f"{made.path} and {beside.name} beside it" if beside else made.path
    click.echo(f"Wrote {files}: {', '.join(most)} and {last}. {made.credit}".strip(), err=to_stderr)
