format: 1
base:
  name: turtlebot4
  odom: odom
  cmd_vel: cmd_vel
  hazards: hazard_detection
  dock: dock_status
  footprint: {radius: 0.175, height: 0.36}
  limits: {speed: 0.2, acceleration: 0.4, turn_speed: 0.6, turn_acceleration: 1.2}
camera:
  name: turtlebot4
  color: oakd/rgb/preview/image_raw
  depth: oakd/stereo/image_raw
  min_range: 0.35
  pose: {x: -0.06, z: 0.244}
