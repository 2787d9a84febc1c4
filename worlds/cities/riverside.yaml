format: 1
name: riverside
kind: city
description: 'A generated town of 640 x 520 m, seed 1.'
origin: [45.0, -30.0]
data: {file: riverside.npz, sha256: abe7c7748bdc2e372abd9431cd599f9ad89cbe64223c44149e3dd5f8a1672b2c}
bounds: [-320.0, -260.0, 320.0, 260.0]
things: []
