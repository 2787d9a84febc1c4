format: 1
name: dock
bounds: [0, 0, 16, 8]
tasks:
  - {id: blocked, start: [2, 2, 0], goal: [12, 2]}
  - {id: open, start: [2, 6, 0], goal: [9.65, 6]}
things:
  - {asset: floor, at: [8, 4, 0], options: {length: 16, width: 8}}
  - {asset: box, at: [6.5, 2, 0], options: {size: [1, 2, 1.5], label: crate}}
movers:
  - {asset: worker, route: [[14, 1], [14, 7]]}
