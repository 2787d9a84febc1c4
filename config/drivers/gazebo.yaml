# The robot of config/gazebo/robot.sdf, through config/gazebo/bridge.yaml. See docs/gazebo.md.
format: 1
base:
  name: gazebo
  clock: /clock
  odom: /gazebo/odom
  cmd_vel: /gazebo/cmd_vel
  bumper: /gazebo/bumper
  bumper_release: 0.2  # A contact sensor speaks only while something touches it.
  tf: /tf
  map: /map
  scan: {topic: /gazebo/scan, pose: {x: 0.12}}
  footprint: {radius: 0.25, height: 0.65}
  deck_height: 0.37  # The camera looks down on the shell and the lidar.
  limits: {speed: 0.7, acceleration: 0.8, turn_speed: 1.2, turn_acceleration: 2.5}
  hint: Start Gazebo and the bridge with gazebo.launch.py, and let the world run.
camera:
  name: gazebo
  color: /gazebo/camera/image
  depth: /gazebo/camera/depth_image
  min_range: 0.2
  pose: {x: -0.05, z: 0.62, pitch_deg: 15}
  hint: Gazebo draws only in a world that loads its system gz-sim-sensors-system.
