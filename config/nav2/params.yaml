# Nav2 for `industrynav eval --planner cmd_vel`, with the default body and limits of the preset industrial.
# launch/nav2.launch.py starts it. Whatever is not here keeps Nav2's default. See docs/planners.md.

/**/bt_navigator:
  ros__parameters:
    # In milliseconds. The simulator ticks every 50, and reads each tick's feedback.
    bt_loop_duration: 50
    default_server_timeout: 200

/**/planner_server:
  ros__parameters:
    planner_plugins: [GridBased]  # NavFn, whose type has another spelling on Humble.
    GridBased:
      tolerance: 1.0  # A goal counts as reached within 1.5 m.

/**/controller_server:
  ros__parameters:
    controller_frequency: 20.0
    failure_tolerance: 2.0  # Seconds without a free trajectory, as while somebody crosses.
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_mppi_controller::MPPIController
      motion_model: DiffDrive
      vx_max: 1.2
      vx_min: -0.5
      wz_max: 1.5
      ax_max: 1.0
      ax_min: -2.0
      az_max: 4.0
      vx_std: 0.3
      batch_size: 1000
      model_dt: 0.05
      time_steps: 56
      prune_distance: 3.5  # As far as the horizon reaches at full speed.
      critics:
        - ConstraintCritic
        - CostCritic
        - GoalCritic
        - PathAlignCritic
        - PathFollowCritic
        - PathAngleCritic
        - PreferForwardCritic
      PathAlignCritic:
        offset_from_furthest: 10  # In poses of the path. The map's cells are twice as long as is usual.

/**/behavior_server:
  ros__parameters:
    max_rotational_vel: 1.5
    rotational_acc_lim: 4.0

/**/local_costmap:
  ros__parameters:
    global_frame: odom
    rolling_window: true
    width: 8
    height: 8
    resolution: 0.05
    update_frequency: 10.0
    publish_frequency: 5.0  # The recovery behaviours check against what is published.
    robot_radius: 0.3
    # Simulated time leaps from zero to the date when the evaluation starts, which must not end this wait.
    initial_transform_timeout: 4000000000.0
    # The map holds what overhangs the scan's plane.
    plugins: [static_layer, obstacle_layer, inflation_layer]
    obstacle_layer:
      observation_sources: scan
      scan:
        topic: /scan  # The launch file remaps it. A relative name would lie below the costmap's node.
        data_type: LaserScan
        marking: true
        clearing: true
        inf_is_valid: true
        max_obstacle_height: 2.0
        obstacle_max_range: 6.0
        raytrace_max_range: 8.0
    inflation_layer:
      inflation_radius: 1.0
      cost_scaling_factor: 3.0

/**/global_costmap:
  ros__parameters:
    global_frame: map
    update_frequency: 5.0
    robot_radius: 0.3
    initial_transform_timeout: 4000000000.0
    plugins: [static_layer, obstacle_layer, inflation_layer]
    obstacle_layer:
      observation_sources: scan
      scan:
        topic: /scan
        data_type: LaserScan
        marking: true
        clearing: true
        inf_is_valid: true
        max_obstacle_height: 2.0
        obstacle_max_range: 4.0
        raytrace_max_range: 8.0
    inflation_layer:
      inflation_radius: 1.0
      cost_scaling_factor: 3.0
