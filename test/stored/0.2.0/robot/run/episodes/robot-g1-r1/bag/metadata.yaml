rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1798779579130469469
  duration:
    nanoseconds: 5440642933
  message_count: 206
  topics_with_message_count:
  - topic_metadata:
      name: /clock
      type: rosgraph_msgs/msg/Clock
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /episode
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 2
  - topic_metadata:
      name: /episode/goal
      type: geometry_msgs/msg/PoseStamped
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 1
  - topic_metadata:
      name: /tf_static
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 1
  - topic_metadata:
      name: /tf
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /camera/camera_info
      type: sensor_msgs/msg/CameraInfo
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /camera/depth/compressedDepth
      type: sensor_msgs/msg/CompressedImage
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /camera/rgb/compressed
      type: sensor_msgs/msg/CompressedImage
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /action_result
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /safety/warning
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /safety/collision
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /safety/status
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 5
  - topic_metadata:
      name: /bumper
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 43
  - topic_metadata:
      name: /recorded/estop
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 1
  - topic_metadata:
      name: /scan
      type: sensor_msgs/msg/LaserScan
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 36
  - topic_metadata:
      name: /observation
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 1\n  reliability: 1\n  durability:
        1\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 4
  - topic_metadata:
      name: /planner/decision
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 4
  - topic_metadata:
      name: /step/command
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 4
  - topic_metadata:
      name: /recorded/cmd_vel
      type: geometry_msgs/msg/Twist
      serialization_format: cdr
      offered_qos_profiles: "- history: 1\n  depth: 10\n  reliability: 1\n  durability:
        2\n  deadline:\n    sec: 9223372036\n    nsec: 854775807\n  lifespan:\n    sec:
        9223372036\n    nsec: 854775807\n  liveliness: 1\n  liveliness_lease_duration:\n
        \   sec: 9223372036\n    nsec: 854775807\n  avoid_ros_namespace_conventions:
        false\n"
    message_count: 60
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798779579130469469
    duration:
      nanoseconds: 5440642933
    message_count: 206
