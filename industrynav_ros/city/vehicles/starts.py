"""Default start poses: near the middle of the world, with room around and a free run ahead."""

import math

import numpy as np
import shapely
from scipy.spatial import KDTree

from industrynav_ros.city.vehicles.commands import Teleport
from industrynav_ros.city.vehicles.environment import Environment
from industrynav_ros.city.vehicles.solids import CEILING, Hull, Prisms
from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.geometry import Points, rows

_GRID = 48
_LIKELY = 256
"""Of the grid's 9,216 poses. One of the first is nearly always free, so the others are tried only after."""
_WIDEST_PITCH = 10.0
_MOST_LANES = 100
_APART = 60.0
_RUNS = (12.0, 4.0, 0.0)
"""Free metres ahead, from what is wished for to what is settled for."""
_CITY_AIR = [(height, 12.0) for height in (30.0, 60.0, 120.0, 240.0, CEILING - 20)]
_HALL_AIR = [(3.5, 1.5), (5.5, 1.0), (3.5, 0.5), (1.5, 0.3)]
"""Heights, each with the room wanted on every side."""
_LOOKAHEAD = np.arange(0.0, 120.0, 0.5)


def in_open_air(environment: Environment, hull: Hull) -> Teleport:
    places, headings = _grid(environment)
    for run in _RUNS:
        for height, room in _CITY_AIR if environment.world.kind == "city" else _HALL_AIR:
            solids = _between(environment, height - room, height + hull.top + room, run)
            for part in (slice(_LIKELY), slice(_LIKELY, None)):
                candidates = places[part], headings[part]
                if len(free := _clear(solids, *candidates, (0.0, run), hull.reach + room)):
                    return _start(*candidates, free[0], height)
    raise _no_room(environment, "drone")


def on_open_ground(environment: Environment, hull: Hull) -> Teleport:
    """On a lane if there are any, and where it stands in no mover's way for as long as possible."""
    corners = np.array(hull.corners)
    back, front, side = corners.real.min(), corners.real.max(), corners.imag.max() + hull.radius + 0.4
    for places, headings in (_lanes(environment), _grid(environment)):
        for run in _RUNS:
            solids = _between(environment, hull.bottom, hull.top, run)
            if len(free := _clear(solids, places, headings, (back, front + run), side)):
                seconds = _seconds_undisturbed(environment, places[free], headings[free], (back, front), side)
                return _start(places, headings, free[seconds.argmax()], 0.0)
    raise _no_room(environment, "car")


def _grid(environment: Environment) -> tuple[Points, Floats]:
    west, south, east, north = environment.world.bounds
    steps = np.arange(_GRID) - _GRID // 2
    xs, ys = (steps * min(extent / _GRID, _WIDEST_PITCH) for extent in (east - west, north - south))
    places = (xs + 1j * ys[:, None]).ravel() + _middle(environment)
    return _inner_first(environment, np.repeat(places, 4), np.tile([0, 0.5, 1, -0.5], len(places)) * math.pi)


def _lanes(environment: Environment) -> tuple[Points, Floats]:
    lanes = [shapely.LineString(lane) for street in environment.world.streets for lane in street.lanes]
    long = np.array([lane for lane in lanes if lane.length > 20], dtype=object)
    rear = shapely.get_coordinates(shapely.line_interpolate_point(long, 6)) @ (1, 1j)
    ahead = shapely.get_coordinates(shapely.line_interpolate_point(long, 9)) @ (1, 1j)
    places, headings = _inner_first(environment, rear, np.angle(ahead - rear))
    return places[:_MOST_LANES], headings[:_MOST_LANES]


def _inner_first(environment: Environment, places: Points, headings: Floats) -> tuple[Points, Floats]:
    """Those that crowd another vehicle come last."""
    west, south, east, north = environment.world.bounds
    others = np.array([vehicle.spot.xy for vehicle in environment.bodies.values()], dtype=complex)
    crowded = (np.abs(places[:, None] - others) < min(east - west, north - south, _APART * 4) / 4).any(axis=1)
    order = np.lexsort((np.abs(places - _middle(environment)), crowded))
    return places[order], headings[order]


def _middle(environment: Environment) -> complex:
    west, south, east, north = environment.world.bounds
    return complex(west + east, south + north) / 2


def _between(environment: Environment, bottom: float, top: float, run: float) -> shapely.STRtree:
    """The outlines of what reaches in between two heights. Vehicles count with the run ahead of them."""
    runs = [
        vehicle.hull.at(spot._replace(xy=spot.xy + ahead * np.exp(1j * spot.yaw))).prisms(0)
        for vehicle in environment.bodies.values()
        for spot in [vehicle.spot]
        for ahead in np.arange(0, run + 1)
    ]
    solids = Prisms.joined([environment.solids.all, *runs])
    return shapely.STRtree(solids.outlines[(solids.tops > bottom) & (solids.bottoms < top)])


def _clear(
    solids: shapely.STRtree, places: Points, headings: Floats, stretch: tuple[float, float], room: float
) -> Indices:
    """The candidates that have this much room all along a stretch of their own axis."""
    ends = places[:, None] + np.exp(1j * headings)[:, None] * (stretch[0], stretch[1] + 1e-3)
    blocked, _ = solids.query(shapely.linestrings(rows(ends)), "dwithin", room)
    return np.setdiff1d(np.arange(len(places)), blocked)


def _seconds_undisturbed(
    environment: Environment, places: Points, headings: Floats, stretch: tuple[float, float], room: float
) -> Floats:
    """For each candidate, the seconds until a mover comes by."""
    if not environment.world.movers:
        return np.full(len(places), np.inf)
    points = places[:, None] + np.exp(1j * headings)[:, None] * np.linspace(*stretch, 3)
    axis, crowd, middle = KDTree(rows(points).reshape(-1, 2)), environment.crowd, _middle(environment)
    within, seconds = np.abs(places - middle).max() + _APART, np.full(axis.n, np.inf)
    for time in _LOOKAHEAD.tolist():
        centres = crowd.states(time).poses[:, :2]
        around = np.abs(centres @ (1, 1j) - middle) + crowd.reach < within
        passed = axis.query_ball_point(centres[around], crowd.reach[around] + room)
        near = np.concatenate([[], *passed]).astype(np.intp)
        seconds[near] = np.minimum(seconds[near], time)
    return np.asarray(seconds.reshape(-1, 3).min(axis=1))


def _start(places: Points, headings: Floats, index: int, z: float) -> Teleport:
    return Teleport(x=round(places[index].real, 2), y=round(places[index].imag, 2), z=z, yaw=headings[index])


def _no_room(environment: Environment, kind: str) -> InputError:
    world = environment.world.name
    return InputError(f"{world} has no open place left for a {kind}. Give its x and y yourself.")
