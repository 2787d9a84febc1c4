# Any base that follows REP-105: it publishes odometry and takes velocities. Combine it with a camera.
format: 1
base:
  name: generic
  odom: odom
  cmd_vel: cmd_vel
  bumper: bumper
  estop: estop
  # scan: scan  # If it has a planar lidar.
  footprint: {radius: 0.3, height: 1.2}  # Measure yours, with everything that it carries.
  limits: {speed: 0.2, acceleration: 0.4, turn_speed: 0.6, turn_acceleration: 1.2}
