# The real-time simulator, as `industrynav sim` starts it. See docs/robot.md.
format: 1
base:
  name: sim
  odom: /sim/odom
  cmd_vel: /sim/cmd_vel
  bumper: /sim/bumper
  tf: /sim/tf
  map: /sim/map
  scan: {topic: /sim/scan, required: false, pose: {x: 0}}
  footprint: {radius: 0.3, height: 1.2}
  limits: {speed: 0.5, acceleration: 0.8, turn_speed: 1.0, turn_acceleration: 2.0}
camera:
  name: sim
  color: /sim/camera/rgb
  depth: /sim/camera/depth
  min_range: 0
  pose: {z: 0.8}
