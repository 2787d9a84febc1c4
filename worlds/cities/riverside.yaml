format: 1
name: riverside
kind: city
description: 'A generated town of 640 x 520 m, seed 1.'
origin: [45.0, -30.0]
data: {file: riverside.npz, sha256: 71a26edf359658a5f68026a63409f722a878dd93547953c9c5557bd14e6e8485}
bounds: [-320.0, -260.0, 320.0, 260.0]
things: []
