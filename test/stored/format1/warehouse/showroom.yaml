format: 1
name: showroom
description: 'Every asset of a warehouse, with every option.'
credit: Made for this project.
bounds: [0.0, 0.0, 60.0, 40.0]
protocol: {stride: 2.0, goal_radius: 0.9}
tasks:
  - {id: straight, start: [2.0, 2.0, 0.0], goal: [22.0, 2.0], difficulty: easy, optimal_steps: 11, optimal_length: 20.0}
  - {id: north.1, start: [58.0, 2.0, 90.0], goal: [58.0, 8.0]}
movers:
  - {asset: worker, route: [[5.0, 6.0], [15.0, 6.0]], offset: 2.0, speed_factor: 0.5, options: {seed: 3}}
  - {asset: cargo_robot, route: [[30.0, 4.0], [40.0, 4.0], [40.0, 8.0], [30.0, 8.0]], closed: true}
things:
  - {asset: box, at: [4.0, 12.0, 0.0], options: {color: [1.0, 1.0, 1.0], texture: plain, size: [1.0, 1.0, 1.0], label: box}}
  - {asset: prism, at: [11.0, 12.0, 0.0], options: {color: [1.0, 1.0, 1.0], texture: plain, outline: [[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]], height: 3.0, label: wall}}
  - {asset: floor, at: [30.0, 20.0, 0.0], options: {length: 60.0, width: 40.0, color: [1.0, 1.0, 1.0]}}
  - {asset: wall, at: [18.0, 12.0, 0.0], options: {length: 5.0, height: 9.0, thickness: 0.3, style: cladding, color: [0.1, 0.33, 0.66]}}
  - {asset: roof, at: [30.0, 20.0, 0.0], options: {length: 60.0, width: 40.0, height: 9.0}}
  - {asset: truss, at: [25.0, 12.0, 0.0], options: {length: 6.0, height: 9.0}}
  - {asset: lamp, at: [32.0, 12.0, 0.0], options: {height: 7.5, drop: 1.5, power: 1.0, color: [1.0, 0.98, 0.94]}}
  - {asset: column, at: [39.0, 12.0, 0.0], options: {height: 9.0}}
  - {asset: dock_door, at: [46.0, 12.0, 0.0], options: {number: 1, open: false, color: [0.35, 0.55, 0.85]}}
  - {asset: exit_door, at: [53.0, 12.0, 0.0]}
  - {asset: stairs, at: [4.0, 18.0, 0.0], options: {height: 3.0}}
  - {asset: office, at: [11.0, 18.0, 0.0], options: {length: 5.0, width: 4.0, railing: false}}
  - {asset: floor_marking, at: [18.0, 18.0, 0.0], options: {kind: line, length: 2.0, width: 0.2, color: [0.2, 0.4, 0.6], number: 1}}
  - {asset: bollard, at: [25.0, 18.0, 0.0]}
  - {asset: guard_rail, at: [32.0, 18.0, 0.0], options: {length: 3.0}}
  - {asset: fence, at: [39.0, 18.0, 0.0], options: {length: 3.0, height: 2.2}}
  - {asset: cone, at: [46.0, 18.0, 0.0]}
  - {asset: pallet_rack, at: [53.0, 18.0, 0.0], options: {bays: 2, levels: 4, fill: 0.8, load: mixed, tunnel: 1, color: [0.1, 0.33, 0.66], seed: 0}}
  - {asset: shelf, at: [4.0, 24.0, 0.0], options: {bays: 2, fill: 0.85, seed: 0}}
  - {asset: pallet, at: [11.0, 24.0, 0.0], options: {load: cartons, stack: 1, seed: 0}}
  - {asset: carton, at: [18.0, 24.0, 0.0], options: {size: [0.6, 0.4, 0.4], stack: 1, seed: 0}}
  - {asset: barrel, at: [25.0, 24.0, 0.0], options: {hazardous: false, color: [0.2, 0.4, 0.6], seed: 0}}
  - {asset: container, at: [32.0, 24.0, 0.0], options: {length: 5.0, color: [0.2, 0.4, 0.6], seed: 0}}
  - {asset: ibc, at: [39.0, 24.0, 0.0]}
  - {asset: crate, at: [46.0, 24.0, 0.0], options: {size: [1.2, 1.0, 1.0]}}
  - {asset: conveyor, at: [53.0, 24.0, 0.0], options: {length: 5.0, fill: 0.5, seed: 0}}
  - {asset: workbench, at: [4.0, 30.0, 0.0], options: {seed: 0}}
  - {asset: forklift, at: [11.0, 30.0, 90.0], options: {driver: true, load: cartons, color: [0.2, 0.4, 0.6], seed: 0}}
  - {asset: reach_truck, at: [18.0, 30.0, 0.0], options: {driver: true, load: cartons, color: [0.2, 0.4, 0.6], seed: 0}}
  - {asset: cargo_robot, at: [25.0, 30.0, 0.0], options: {load: totes, color: [0.2, 0.4, 0.6], seed: 0}}
  - {asset: hand_truck, at: [32.0, 30.0, 0.0], options: {loaded: true}}
  - {asset: pallet_jack, at: [39.0, 30.0, 0.0], options: {color: [0.78, 0.12, 0.1]}}
  - {asset: worker, at: [46.0, 30.0, 0.0], options: {seed: 0}}
  - {asset: chair, at: [53.0, 30.0, 0.0], options: {color: [0.1, 0.33, 0.66]}}
  - {asset: sign, at: [4.0, 36.0, 0.0], options: {kind: forklifts, mount: wall, size: 0.8, height: 1.8}}
  - {asset: bin, at: [11.0, 36.0, 0.0], options: {color: [0.2, 0.4, 0.6], seed: 0}}
  - {asset: extinguisher, at: [18.0, 36.0, 0.0]}
  - {asset: crate, at: [11.0, 36.0, 45.0], z: 1.5, name: Raised crate}
