# A stock TurtleBot 4 or TurtleBot 4 Lite, with its own OAK-D. turtlebot4/oakd.yaml turns that camera's depth on.
format: 1
base:
  name: turtlebot4
  odom: odom
  cmd_vel: cmd_vel  # Twist on Humble, TwistStamped on Jazzy.
  hazards: hazard_detection
  dock: dock_status
  estop_service: e_stop  # Its reflexes override a zero velocity. This turns the wheels off.
  wheels: wheel_status
  scan:
    topic: scan
    required: false  # Its motor can be stopped, and is on the dock. Once it has been heard, it must keep coming.
    pose: {x: -0.04, yaw_deg: 90}  # Of the standard model. Its TF has the exact one, as has the Lite's.
  footprint: {radius: 0.175, height: 0.36}
  limits: {speed: 0.2, acceleration: 0.4, turn_speed: 0.6, turn_acceleration: 1.2}  # Its own are 0.31 and 1.9.
  hint: >-
    A TurtleBot 4 that runs the Create 3 republisher, as Jazzy's does, passes on only the topics that are
    listed in turtlebot4_bringup/config/republisher.yaml. Remove the # before hazard_detection there.
camera:
  name: turtlebot4
  color: oakd/rgb/preview/image_raw
  depth: oakd/stereo/image_raw
  min_range: 0.36
  pose: {x: -0.06, z: 0.244}  # Of the standard model. Its TF has the exact one, as has the Lite's.
  hint: >-
    A stock TurtleBot 4 publishes no depth: copy config/drivers/turtlebot4/oakd.yaml to it, as docs/reference/drivers.md
    shows. Its camera starts 30 s after the rest, and sleeps on the dock.
