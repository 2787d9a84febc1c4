"""The symbols on signs, as strokes and shapes in a square from -10 to 10 with y upwards."""

from typing import NamedTuple

from industrynav_ros.world.kit.art.canvas import Canvas, Ink, Place

Path = tuple[float, ...]
"""x and y in turn."""


class Pictogram(NamedTuple):
    shapes: tuple[Path, ...] = ()
    strokes: tuple[Path, ...] = ()
    dots: tuple[tuple[float, float, float], ...] = ()
    holes: tuple[tuple[float, float, float], ...] = ()

    def draw(self, canvas: Canvas, centre: Place, size: float, ink: Ink, ground: Ink) -> None:
        scale = size / 20

        def places(path: Path) -> list[Place]:
            pairs = zip(path[::2], path[1::2], strict=True)
            return [(centre[0] + x * scale, centre[1] - y * scale) for x, y in pairs]

        for shape in self.shapes:
            canvas.polygon(places(shape), ink)
        for stroke in self.strokes:
            canvas.line(places(stroke), 1.9 * scale, ink)
        for circles, fill in ((self.dots, ink), (self.holes, ground)):
            for x, y, radius in circles:
                canvas.dot(*places((x, y))[0], radius * scale, fill)


FORKLIFT = Pictogram(
    shapes=((-10, -6, 3, -6, 3, -1, -3, -1, -4, 1, -10, 1),),
    strokes=((-6, 0, -6, 7, 0, 7, 2, -1), (5, 9, 5, -7, 11, -7)),
    dots=((-6.5, -7, 2.6), (1, -7, 2.6), (-2.6, 3, 1.5)),
)
WALKER = Pictogram(
    shapes=((-1.5, 5.5, 2, 5.5, 1, -2, -2.2, -2),),
    strokes=(
        (0, -1, 3, -5, 4, -10),
        (-1, -1, -2, -6, -5, -10),
        (1, 5, 3, 1.5, 6, 0),
        (0, 5, -3.5, 3, -4.5, -1),
    ),
    dots=((0.8, 8.2, 2),),
)
RUNNER = Pictogram(
    shapes=((0, 6, 3.5, 4.5, 0, -2.5, -3, -1),),
    strokes=((-1, -1, 4, -4, 3, -10), (-1, -1, -3, -6, -9, -6), (2, 4, 5, 1, 9, 2), (1, 5, -4, 5, -6, 2)),
    dots=((3.6, 8, 2.1),),
)
SLIPPING = Pictogram(
    shapes=((-5.5, 3, -2.5, 5, 1.5, -1, -1.5, -3),),
    strokes=(
        (0, -1, 5, 0, 9, -3),
        (0, -2, 2, -5, 6, -7),
        (-3, 4, 1, 6, 2, 9),
        (-4, 3, -7, 0, -7, -4),
        (-10, -9.5, 10, -9.5),
    ),
    dots=((-5.5, 7, 2),),
)
HELMET = Pictogram(
    shapes=((-8, 1, -7, 5, -4, 8, -1.5, 8.6, -1.5, 9.6, 1.5, 9.6, 1.5, 8.6, 4, 8, 7, 5, 8, 1),),
    strokes=((-10, 1, 10, 1), (-6, 0, -5.5, -5, -2.5, -9, 2.5, -9, 5.5, -5, 6, 0)),
)
VEST = Pictogram(
    shapes=(
        (-6, 9, -3, 9, 0, 2, 3, 9, 6, 9, 6, 3, 8, 1, 8, -2, -8, -2, -8, 1, -6, 3),
        (-8, -3.5, 8, -3.5, 8, -5, -8, -5),
        (-8, -6.5, 8, -6.5, 8, -9, -8, -9),
    )
)
CIGARETTE = Pictogram(
    shapes=((-10, -4, 6, -4, 6, -0.5, -10, -0.5), (7.5, -4, 10, -4, 10, -0.5, 7.5, -0.5)),
    strokes=((8.5, 1, 8, 3.5, 4, 4.5, 3, 8),),
)
FLAME = Pictogram(
    shapes=(
        (
            -3,
            -7,
            -7,
            -3,
            -6.5,
            3,
            -4,
            0.5,
            -3.5,
            5,
            0,
            10,
            1.5,
            4,
            4,
            6,
            4.5,
            0.5,
            7,
            2,
            6.5,
            -4,
            3,
            -7,
            2,
            -3,
            0,
            -1,
            -2,
            -4,
        ),
    ),
    strokes=((-7, -9, 7, -9),),
)
SKULL = Pictogram(
    shapes=((-3, 2, 3, 2, 2.6, -2.8, -2.6, -2.8),),
    strokes=((-9, -3, 9, -9.5), (9, -3, -9, -9.5)),
    dots=((0, 4.5, 5.2),),
    holes=((-2.1, 3.8, 1.4), (2.1, 3.8, 1.4), (0, 0.8, 0.8)),
)
BOLT = Pictogram(shapes=((0, 10, 4, 10, 0.5, 2, 5.5, 3, -3, -10, 0, -1, -5, -2),))
BAR = Pictogram(shapes=((-10, -2.6, 10, -2.6, 10, 2.6, -10, 2.6),))
CROSS = Pictogram(shapes=((-9, -3, 9, -3, 9, 3, -9, 3), (-3, -9, 3, -9, 3, 9, -3, 9)))
EXTINGUISHER = Pictogram(
    shapes=((-3, -10, 3.5, -10, 3.5, 2, -3, 2), (-9, -3, -5, -3, -6.5, 3, -7.5, 3)),
    strokes=((0.2, 4, 0.2, 8), (6, 9.5, 0, 7.6, -5, 7, -7, 2)),
    dots=((0.25, 2, 3.25),),
)
LORRY = Pictogram(
    shapes=((-11, -4, 3, -4, 3, 7, -11, 7), (4, -4, 11, -4, 11, 0, 8.5, 4, 4, 4)),
    dots=((-6.5, -5.5, 2.4), (7, -5.5, 2.4)),
    holes=((7, 1.2, 1.3),),
)
