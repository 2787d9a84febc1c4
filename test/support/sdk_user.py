"""Uses the `embodiedcity` client as its manual does."""

import asyncio
import json
import math
import sys

from embodiedcity import CameraID, DroneClient, ImageType

url, token = sys.argv[1:]
assert url.startswith("http://127.0.0.1:")
drone, report = DroneClient(url, "0", token), {"states": []}


def note(*_):
    position, attitude = drone.get_current_state()
    report["states"].append([*position, *attitude])


note(drone.set_vehicle_pose(10, 0, -5, 0, 0, 0))
scene, depth, classes = (
    drone.get_image(kind, CameraID.FrontCenter)
    for kind in (ImageType.Scene, ImageType.DepthPlanar, ImageType.Segmentation)
)
report["shapes"] = [image.shape for image in (scene, depth, classes)]
report["scene"], report["depth"] = scene[240, 320].tolist(), depth[240, 320].tolist()
report["classes"] = [classes[at].tolist() for at in ((100, 250), (300, 400), (470, 5), (5, 5))]
depths = [drone.get_image(ImageType.DepthPlanar, camera)[..., 0] for camera in range(5)]
report["tower_from"] = [int((image[150] < 40).argmax()) for image in depths[:3]]
report["below"], report["behind"] = int(depths[3][240, 320]), int(depths[4][100, 320])
report["pois"] = [[*poi, distance] for poi, distance in drone.query_pois(20, 0, 10)]
note(drone.move_back_forth(1))
note(drone.move_horizontal(0.5))
note(asyncio.run(drone.amove_vertical(0.5)))
note(drone.move_by_yaw(math.pi / 4))
note(drone.move_to_position(11, 0, -6))
try:
    DroneClient(url, "0", "guess")
except Exception as error:
    report["refusal"] = str(error)
print(json.dumps(report))
