bounds:
- -99
- -99
- 99
- 99
format: 1
kind: city
name: field
origin:
- 0
- 0
things:
- asset: building
  options:
    parts:
    - height: 15
      outline:
      - - 45
        - -20
      - - 50
        - -20
      - - 50
        - 20
      - - 45
        - 20
