"""Small worlds whose geometry is easy to work with on paper."""

import textwrap

# A 24 x 12 m yard. Going east along y = 3, the face of the crate is at x = 10. The wall's face is at x = 23.
YARD = textwrap.dedent(
    """\
    format: 1
    name: yard
    bounds: [0, 0, 24, 12]
    tasks:
      - {id: open, start: [2, 9, 0], goal: [12.2, 9]}
      - {id: blocked, start: [2, 3, 0], goal: [17.3, 3]}
    movers:
      - {asset: worker, route: [[20.5, 1.5], [20.5, 10.5]]}
    things:
      - {asset: floor, at: [12, 6, 0], options: {length: 24, width: 12}}
      - {asset: box, at: [10.5, 3, 0], options: {size: [1, 2, 1.5], color: [0.8, 0.1, 0.1], label: crate}}
      - {asset: box, at: [23.5, 6, 0], options: {size: [1, 12, 4], label: wall}}
    """
)


def write_yard(folder):
    path = folder / "yard.yaml"
    path.write_text(YARD)
    return path
