format: 1
base:
  name: cart
  hazards: hazard_detection
  timeout: 5
  footprint: {polygon: "[[0.3, 0.2], [0.3, -0.2], [-0.2, -0.2], [-0.2, 0.2]]", height: 0.5}
  scan: {topic: scan, required: true, timeout: 5, pose: {x: -0.04, yaw_deg: 90, upside_down: false}}
  limits: {speed: 0.3, acceleration: 1, turn_speed: 1.5, turn_acceleration: 4}
camera:
  name: eye
  color: camera/camera/color/image_raw
  depth: camera/camera/aligned_depth_to_color/image_raw
  min_range: 0.3
  timeout: 5
