format: 1
name: cupboard
bounds: [0, 0, 2, 2]
things:
  - {asset: floor, at: [1, 1, 0], options: {length: 2, width: 2}}
  - {asset: box, at: [1.5, 1, 0], options: {size: [0.5, 0.5, 1]}}
