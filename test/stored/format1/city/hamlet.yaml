format: 1
name: hamlet
kind: city
description: 'A generated town of 200 x 200 m, seed 3.'
origin: [45.0, -30.0]
data: {file: hamlet.npz, sha256: f872b26b86684eb657a15657aee0660bdb7fc4019345c4d9e0d1355faadd785d}
bounds: [-100.0, -100.0, 100.0, 100.0]
things:
  - {asset: building, at: [-100.0, 130.0, 0.0], options: {parts: [{outline: [[0.0, 0.0], [8.0, 0.0], [8.0, 8.0], [0.0, 8.0]], holes: [[[3.0, 3.0], [5.0, 3.0], [5.0, 5.0]]], height: 12.0, base: 0.0, floors: 0, style: classic, color: cream, roof: dome, roof_color: grey, roof_height: 2.0}], shops: [{at: [4.0, 0.0, -90.0], width: 6.0, text: Shop, window: shelves, look: 0}]}, name: Added}
  - {asset: canopy, at: [-88.0, 130.0, 0.0], options: {outline: [[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]], height: 4.5, posts: [[1.0, 1.0]]}}
  - {asset: ground, at: [-76.0, 130.0, 0.0], options: {cover: lawn, polygons: [[[[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]]]]}}
  - {asset: road_paint, at: [-64.0, 130.0, 0.0], options: {lines: [[[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]]], kind: lane_marking, width: 0.14}}
  - {asset: kerb, at: [-52.0, 130.0, 0.0], options: {lines: [[[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]]]}}
  - {asset: barrier, at: [-40.0, 130.0, 0.0], options: {lines: [[[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]]], kind: hedge}}
  - {asset: tree, at: [-28.0, 130.0, 0.0], options: {kind: broadleaf, height: 9.0, seed: 0}}
  - {asset: street_lamp, at: [-16.0, 130.0, 0.0]}
  - {asset: bench, at: [-4.0, 130.0, 0.0]}
  - {asset: litter_bin, at: [8.0, 130.0, 0.0]}
  - {asset: monument, at: [20.0, 130.0, 0.0]}
  - {asset: bus_stop, at: [32.0, 130.0, 0.0]}
  - {asset: street_sign, at: [44.0, 130.0, 0.0], options: {text: Main Street}}
  - {asset: traffic_light, at: [56.0, 130.0, 0.0]}
  - {asset: signal_lamp, at: [68.0, 130.0, 0.0], options: {color: red}}
  - {asset: car, at: [80.0, 130.0, 0.0], options: {body: saloon, color: silver}}
  - {asset: bus, at: [92.0, 130.0, 0.0], options: {color: blue}}
  - {asset: pedestrian, at: [104.0, 130.0, 0.0], options: {seed: 0}}
