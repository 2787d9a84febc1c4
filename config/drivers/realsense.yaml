format: 1
camera:
  name: realsense
  color: camera/camera/color/image_raw
  depth: camera/camera/aligned_depth_to_color/image_raw
  min_range: 0.28
  pose: {z: 0.3}
