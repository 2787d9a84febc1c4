format: 1
name: depot
description: Imported from hall.world.
meshes: {file: depot-f1769aec.npz, sha256: f1769aecd1ef4fa5731bc6dc1d52307c5e00ac96ed370c6ff2e51dfa9696c067}
bounds: [0.0, 0.0, 12.0, 8.0]
protocol: {stride: 0.75, goal_radius: 0.44}
tasks:
  - {id: t1, start: [7.64, 2.16, 90.0], goal: [10.5, 5.92], difficulty: easy, optimal_steps: 11, optimal_length: 6.75}
  - {id: t2, start: [9.76, 7.3, 180.0], goal: [3.02, 2.8], difficulty: easy, optimal_steps: 17, optimal_length: 11.25}
  - {id: t3, start: [7.28, 5.84, 180.0], goal: [1.3, 1.93], difficulty: easy, optimal_steps: 17, optimal_length: 9.75}
  - {id: t4, start: [8.76, 1.41, -90.0], goal: [4.3, 2.93], difficulty: easy, optimal_steps: 18, optimal_length: 6.0}
movers:
  - {asset: worker, route: [[10.0, 1.5], [2.7, 1.5], [1.5, 1.5], [1.5, 2.7], [1.5, 6.5]], offset: 18.3, speed_factor: 0.89, options: {seed: 4}}
things:
  - {asset: mesh, at: [6.0, 4.0, 0.0], options: {model: floor}, name: floor}
  - {asset: mesh, at: [6.0, 4.0, 0.0], options: {model: crate}, name: crate}
# Written by industrynav_ros, checksum a8d38c02d2049695
