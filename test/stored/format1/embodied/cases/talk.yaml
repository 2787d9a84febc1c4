format: 1
images:
- photo.png
task: dialogue
turns:
- answer: left
  ask: Which side is the bus on?
  category: position
  options:
  - left
  - right
  references:
  - It is on my left.
  - Left.
- answer: 20
  ask: How far is it?
  category: distance
  references:
  - About 20 metres.
  tolerance: 0.2
