import math
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.ndimage import minimum_filter
from scipy.spatial.transform import Rotation

from industrynav_ros.city.commands import import_osm
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.world.geography import Origin
from support.airfields import FIELD


@pytest.fixture(scope="module")
def scene():
    with Simulation(FIELD) as sim:
        yield sim, sim.add_drone(0, 0, 5), sim.add_car(0, -40), sim.add_drone(50, 50, 1)


def on_map(lidar):
    return lidar.points @ lidar.sensor_to_map[:3, :3].T + lidar.sensor_to_map[:3, 3]


def test_the_camera_pans_tilts_and_stays_level_while_the_drone_leans(scene):
    sim, drone, _, _ = scene
    drone.teleport(0, 0, 5, yaw=-math.pi / 2)
    drone.aim(pan=math.pi / 2)
    assert drone.view(33, 33).depth[16, 16] == approx(20, abs=0.01)
    assert drone.view(33, 33, tilt=math.pi / 2).depth == approx(np.full((33, 33), 5.15), abs=0.01)
    seen = drone.segmentation(33, 33)
    assert [seen.labels.get(seen.instances[row, 16]) for row in (0, 16, 32)] == [None, "tower", "floor"]
    drone.set_attitude(roll=0.4, pitch=0.4)
    sim.step(0.5)
    assert drone.view(33, 33).optical_to_map[:3, 1] == approx((0, 0, -1))
    drone.aim()


def test_vehicles_see_one_another_but_not_themselves(scene):
    _, drone, car, other = scene
    drone.teleport(10, -40, 1, yaw=math.pi)
    other.teleport(8, -40, 2)
    seen = drone.segmentation(128, 128)
    assert (seen.labels[car.instance], seen.labels[other.instance]) == ("car", "drone")
    assert np.nonzero(seen.instances == other.instance)[0].mean() == approx(63.5 - 64 * 1.03 / 2, abs=3)
    assert car.instance not in car.segmentation(64, 64, tilt=1).labels
    other.teleport(50, 50, 1)


def test_lidar_points_lie_on_the_ground_and_the_wall_even_when_the_drone_leans(scene):
    sim, drone, _, _ = scene
    drone.teleport(5, 0, 4, yaw=0.3)
    drone.set_attitude(roll=0.2, pitch=-0.1)
    sim.step(0.5)
    x, y, z = on_map(drone.lidar()).T
    ahead = (x > 0) & (abs(y) < 30)
    on_ground, on_wall = abs(z) < 0.01, (abs(x - 20) < 0.01) & (abs(y) < 5.1)
    assert (on_ground | on_wall)[ahead].mean() > 0.99
    assert (on_ground[ahead].sum() > 5000, on_wall.sum() > 1000) == (True, True)
    assert np.minimum(abs(z), abs(x - 20))[ahead].max() < 0.3


@pytest.mark.parametrize("kind", ["drone", "car"])
def test_lidar_agrees_with_depth_in_a_warehouse(kind):
    with Simulation("cross_dock") as sim:
        vehicle = getattr(sim, f"add_{kind}")()
        points, view = on_map(vehicle.lidar()), vehicle.view(768, 768, pan=0.6)
    seen = (points - view.optical_to_map[:3, 3]) @ view.optical_to_map[:3, :3]
    seen = seen[seen[:, 2] > abs(seen[:, :2]).max(axis=1) * 1.01]
    columns, rows = np.rint(seen[:, :2] / seen[:, 2:] * 384 + 383.5).astype(int).T
    beyond = view.depth[rows, columns] / seen[:, 2] - 1
    hidden = beyond < -0.03  # From the camera, which is not where the LiDAR is.
    assert (len(seen) > 4000, hidden.mean() < 0.1) == (True, True)
    assert np.median(abs(beyond)) < 0.004
    nearest = minimum_filter(view.depth, 5)[rows, columns]  # An edge is as wide as a beam, three pixels.
    assert (nearest < 1.03 * seen[:, 2]).mean() > 0.995, "points float in what the camera sees to be air"


def dead_reckoning(start, imu):
    attitude, position, velocity = Rotation.from_euler("xyz", start.attitude), start.position, np.zeros(3)
    for force, rate in zip(imu.acceleration, imu.angular_velocity, strict=True):
        attitude = attitude * Rotation.from_rotvec(rate * 0.01)
        change = (attitude.apply(force) - (0, 0, 9.80665)) * 0.01
        position, velocity = position + (velocity + change / 2) * 0.01, velocity + change
    return position, attitude.as_euler("xyz")


def test_the_integrated_imu_retraces_a_flight():
    sim = Simulation(FIELD)
    drone = sim.add_drone(0, 20, yaw=1)
    start = drone.state()
    assert drone.imu().acceleration[0] == approx((0, 0, 9.80665))
    drone.fly_to(15, 30, 10, yaw=-2)
    sim.wait()
    drone.set_velocity(6, 0, -1, yaw_rate=1, frame="body")
    sim.step(5)
    drone.set_attitude(roll=0.3, pitch=-0.2)
    sim.step(2)
    imu = drone.imu(since=0)
    assert imu.times == approx(np.arange(1, round(sim.time * 100) + 1) / 100)
    position, attitude = dead_reckoning(start, imu)
    assert (*position, *attitude) == approx((*drone.state().position, *drone.state().attitude), abs=0.001)
    drag = 0.3 * np.linalg.norm(drone.state().velocity)
    assert np.linalg.norm(imu.acceleration[-1, :2]) <= drag  # Thrust acts along the body's z alone.


def test_the_integrated_imu_retraces_a_drive():
    sim = Simulation(FIELD)
    car = sim.add_car(-30, 25)
    start = car.state()
    for controls in ({"throttle": 1}, {"steering": 0.7}, {"steering": -1, "brake": 0.2}):
        car.drive(**controls)
        sim.step(2)
    position, attitude = dead_reckoning(start, car.imu(since=0))
    assert (*position, *attitude) == approx((*car.state().position, *car.state().attitude), abs=0.001)
    assert len(car.imu(since=sim.time).times) == 0


def test_gps_follows_the_ellipsoid_from_the_origin_of_the_map():
    sim = Simulation(replace(FIELD, origin=Origin(60.0, 25.0)))
    fix = sim.add_drone(-40, 50, 7).gps()
    north, east = 111_412.3, 55_800.0  # Metres in a degree at 60 degrees north, on WGS 84.
    assert ((fix.latitude_deg - 60) * north, (fix.longitude_deg - 25) * east) == approx((50, -40), abs=0.005)
    assert fix.altitude == 7
    assert Simulation(FIELD).add_car(0, 0).gps().latitude_deg == 0


OSM = """<osm version="0.6"><bounds minlat="-33.870" minlon="151.200" maxlat="-33.868" maxlon="151.203"/>
<node id="1" lat="-33.8695" lon="151.2002"/><node id="2" lat="-33.8695" lon="151.2028"/>
<node id="3" lat="-33.8684" lon="151.2025"/><node id="4" lat="-33.8684" lon="151.2026"/>
<node id="5" lat="-33.8683" lon="151.2026"/><node id="6" lat="-33.8683" lon="151.2025"/>
<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/></way>
<way id="2"><nd ref="3"/><nd ref="4"/><nd ref="5"/><nd ref="6"/><nd ref="3"/>
<tag k="building" v="yes"/><tag k="height" v="30"/></way></osm>"""


@pytest.mark.skipif(not (find_spec("sumo") and find_spec("osmium")), reason="needs the city extra")
def test_where_the_drone_touches_a_wall_gps_reads_the_maps_coordinates_of_it(tmp_path):
    (tmp_path / "map.osm").write_text(OSM)
    import_osm(tmp_path / "map.osm", tmp_path / "map.yaml")
    sim = Simulation(tmp_path / "map.yaml")
    x, y = next(thing.pose.point for thing in sim.world.things if thing.asset.label == "building")
    drone, fixes = sim.add_drone(x, y, 60), []
    for start in ((x - 15, y), (x, y - 15)):
        drone.teleport(*start, 25)
        drone.fly_to(x, y, 25)
        sim.wait()
        fixes.append(drone.gps())
    west, south = (151.2025 - fixes[0].longitude_deg) * 92_530, (-33.8684 - fixes[1].latitude_deg) * 110_920
    assert (west, south) == approx((0.31, 0.31), abs=0.05)  # Its radius, and the centimetre that it keeps.
