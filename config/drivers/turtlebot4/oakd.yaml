# Parameters of depthai_ros_driver, in place of turtlebot4_bringup's config/oakd_pro.yaml or oakd_lite.yaml.
# They add depth, small and slow enough for the Raspberry Pi and for Wi-Fi.
/oakd:
  ros__parameters:
    use_sim_time: false
    camera:
      i_pipeline_type: RGBD
      i_nn_type: none
      i_enable_imu: false
      i_enable_ir: true  # The Pro's dot projector. Without it, a blank wall has no depth.
      i_laser_dot_brightness: 400
      i_floodlight_brightness: 0
      i_usb_speed: SUPER_PLUS
    rgb:
      i_fps: 15.0
      i_publish_topic: false
      i_enable_preview: true
      # It shows all that depth does, since a pixel that a model points at is looked up there.
      i_preview_width: 384
      i_preview_height: 216
      i_keep_preview_aspect_ratio: false
      i_interleaved: false
    left:
      i_fps: 15.0
      i_resolution: 400P  # Halves the minimum range of 720P.
    right:
      i_fps: 15.0
      i_resolution: 400P
    stereo:
      i_publish_topic: true
      i_align_depth: true
      i_width: 640
      i_height: 360
      i_max_q_size: 2
