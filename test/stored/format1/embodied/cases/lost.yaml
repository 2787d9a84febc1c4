format: 1
images:
- gone.png
task: question
turns:
- answer: 1
  ask: How many cars are there?
  category: counting
  references: There are 1 cars in the street.
