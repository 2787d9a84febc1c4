# A RealSense D400 with realsense2_camera. Before its 4.57.4, a D405's colour is in color/image_rect_raw.
format: 1
camera:
  name: realsense
  color: camera/camera/color/image_raw
  depth: camera/camera/aligned_depth_to_color/image_raw
  min_range: 0.52  # The longest of any D400 and size: a D455 at 1280 x 720. Too short a one is unsafe.
  pose: {z: 0.3}  # A guess. Measure yours, or publish it in TF.
  hint: >-
    Start it with: ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true
    (under a namespace, add camera_namespace:=NAMESPACE/camera).
