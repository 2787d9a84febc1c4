# An OAK-D with depthai_ros_driver 2 or 3.
format: 1
camera:
  name: oakd
  color: oak/rgb/image_raw
  depth: oak/stereo/image_raw
  min_range: 0.7  # At the stock 720P. With left.i_resolution and right.i_resolution at 400P it is 0.36.
  pose: {z: 0.3}  # A guess. Measure yours, or publish it in TF.
  hint: >-
    Start it with: ros2 launch depthai_ros_driver camera.launch.py parent_frame:=base_link cam_pos_z:=HEIGHT
    (on Kilted and later, driver.launch.py)
