format: 1
goal:
- 30
- 40
- 9
instruction: Fly towards the wall, turn left before it, and pass its end.
route:
- forward
- forward
- forward
- left
- forward
- forward
- forward
- forward
- stop
start:
- 0
- 0
- 9
- 0
task: navigation
time: 3.0
world: worlds/field.yaml
