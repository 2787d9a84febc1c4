"""Things that keep people and trucks apart."""

from typing import Annotated

from pydantic import Field

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.blueprint import Blueprint, Run, block, pillar, spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import BLACK, CLOSE, DISTANT, HAZARD, IRON, REMOTE, SAFETY
from industrynav_ros.world.kit.shapes import box, lathe, plate

_ALONG = "yYzZ"


def railing(length: float) -> Mesh:
    """A handrail along x, 1.1 m high."""
    post = box(0.05, 0.05, (0, 1.1), SAFETY)
    rails = join(box(length - 0.05, 0.035, (z, z + 0.05), SAFETY, _ALONG) for z in (0.52, 1.03))
    return rails + join(post.at(x) for x in spread(length - 0.05, 1.5))


class Bollard(Blueprint):
    def build(self) -> Asset:
        look = Look("bollard")
        near = lathe([(0.1, 0), (0.1, 1.03), (0.07, 1.085), (0, 1.1)], look, 10)
        far = lathe([(0.1, 0), (0.1, 1.05), (0, 1.1)], look, 4)
        return Asset("bollard", near.until(CLOSE, far).surfaces(), (pillar(0.1, 1.1),))


class GuardRail(Blueprint):
    length: Run = 3.0

    def build(self) -> Asset:
        post = box(0.14, 0.14, (0, 1.1), BLACK) + box(0.2, 0.2, (0, 0.02), IRON).within(CLOSE)
        mesh = join(post.at(x) for x in spread(self.length - 0.2, 2.0))
        mesh += box(self.length - 0.2, 0.11, (0.16, 0.42), HAZARD, _ALONG, 0.5)
        mesh += join(box(self.length - 0.2, 0.08, (z, z + 0.12), SAFETY, _ALONG) for z in (0.6, 0.94))
        return Asset("guard_rail", mesh.surfaces(), (block(self.length, 0.2, 1.1),))


class Fence(Blueprint):
    length: Run = 3.0
    height: Annotated[float, Field(ge=1.3, le=6)] = 2.2

    def build(self) -> Asset:
        """Wires alone would slip between a small depth image's pixels, so the lower part is sheet steel."""
        span, z = self.length - 0.08, (1.0, self.height - 0.05)
        post, wire = box(0.08, 0.08, (0, self.height), SAFETY), _wire(0.012, z)
        mesh = join(post.at(x) for x in spread(span, 1.5))
        mesh += box(span, 0.03, (0.05, 1.0), Look("fence"), "yYZ", (0.95, 0))
        mesh += box(span, 0.04, (z[1], z[1] + 0.04), IRON, _ALONG)
        wires = join(wire.at(x) for x in spread(span, 0.12)[1:-1]).merged()
        rungs = (
            _wire(span, (h, h + 0.012)).at(y=0.004, z=sum(z) / 2) for h in spread(z[1] - z[0], 0.2)[1:-1]
        )
        coarse = _wire(0.03, z)
        mesh += (wires + join(rungs)).within(CLOSE)
        mesh += join(coarse.at(x) for x in spread(span, 0.37)[1:-1]).merged().beyond(CLOSE).within(REMOTE)
        return Asset("fence", mesh.surfaces(), (block(self.length, 0.08, self.height),))


def _wire(width: float, z: tuple[float, float]) -> Mesh:
    return plate("y", 0, width, z, IRON) + plate("Y", 0, width, z, IRON)


class Cone(Blueprint):
    def build(self) -> Asset:
        look = Look("cone")
        near = box(0.38, 0.38, (0, 0.035), BLACK) + lathe(
            [(0.15, 0.035), (0.025, 0.745), (0, 0.75)], look, 10
        )
        mesh = near.until(DISTANT, lathe([(0.18, 0), (0, 0.75)], look, 5))
        return Asset("cone", mesh.surfaces(), (block(0.38, 0.38, 0.75),))
