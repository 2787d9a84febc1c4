credit: No scene
format: 1
images:
  forward: photo.png
source: written for this test
task: question
turns:
- answer: 3
  ask: How many cars are there?
  category: counting
  references: There are 3 cars in the street.
