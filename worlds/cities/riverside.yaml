format: 1
name: riverside
kind: city
description: 'A generated town of 640 x 520 m, seed 1.'
origin: [45.0, -30.0]
data: {file: riverside.npz, sha256: 9128593a2a05f34540e674d1a7069ab159f677ed6e230ac3e39e7abe2c57a42f}
bounds: [-320.0, -260.0, 320.0, 260.0]
things: []
