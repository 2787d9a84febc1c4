import pytest

from industrynav_ros import InputError
from industrynav_ros.city.vehicles.simulation import Simulation
from support.airfields import FIELD


def test_a_drone_flies_and_a_car_drives_as_time_passes():
    with Simulation(FIELD, time=5) as sim:
        drone, car = sim.add_drone(0, 0, 5), sim.add_car(0, -40)
        drone.fly_by(up=1)
        car.drive(throttle=1, gear="Reverse", seconds=0.5)
        sim.step(0.25)
        assert (sim.time, drone.state().busy) == (5.25, True)
        sim.wait()
        assert drone.state().position == pytest.approx((0, 0, 6), abs=0.002)
        assert car.state().position[0] < -0.3


@pytest.mark.parametrize(
    "call",
    [
        lambda sim, drone: drone.imu(since="soon"),
        lambda sim, drone: drone.view(width=10**6),
        lambda sim, drone: drone.fly_by(up=10**400),
        lambda sim, drone: drone.take_off(True),
        lambda sim, drone: sim.step(float("nan")),
        lambda sim, drone: sim.add_car(1),
    ],
)
def test_a_wrong_argument_is_refused_and_changes_nothing(call):
    with Simulation(FIELD) as sim:
        drone = sim.add_drone(0, 0, 5)
        before = drone.state()
        with pytest.raises(InputError):
            call(sim, drone)
        assert drone.state() == before
