format: 1
name: riverside
kind: city
description: 'A generated town of 640 x 520 m, seed 1.'
origin: [45.0, -30.0]
data: {file: riverside.npz, sha256: 555ff84a6eefa13604d9c0464cc6059b141b35e85eadb8883aed0a503d40ef7d}
bounds: [-320.0, -260.0, 320.0, 260.0]
things: []
