"""The renderer: colour, depth, segmentation and top-down images of one world."""

from collections.abc import Callable, Sequence

from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Indices, Matrix
from industrynav_ros.render.devices import Device, device
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.render.top_down import Size, draw_agent
from industrynav_ros.render.viewpoint import Viewpoint
from industrynav_ros.world.model import World
from industrynav_ros.world.states import MoverState, MoverStates


class Renderer:
    """Draws one world. Equal calls give equal bytes, and every image is a new array, top row first.

    Each call takes the state of every mover, in the world's order. Any thread may call.
    """

    def __init__(self, world: World, chosen: Device | None = None) -> None:
        # First, so that a machine that cannot draw does not wait for a bake to hear it.
        chosen = chosen or device()
        self._backend = chosen.backend(Drawing.of(world))
        self._bounds, self._mover_count, self._sky = world.bounds, len(world.movers), world.kind == "city"
        self._is_closed = False

    def view(
        self,
        optical_to_map: Matrix,
        intrinsics: Intrinsics,
        movers: Sequence[MoverState],
        antialias: bool = False,
    ) -> tuple[Rgb, Depth]:
        """Colour, and metres along the optical axis, which are +Inf where nothing is hit.

        `antialias` smooths edges and sharpens lettering in the colour image. It changes no bit of depth.
        """
        viewpoint = Viewpoint.pinhole(optical_to_map, intrinsics, antialias)
        return self._backend.view(viewpoint, self._all(movers), self._sky)

    def depth(self, optical_to_map: Matrix, intrinsics: Intrinsics, movers: Sequence[MoverState]) -> Depth:
        """The depth of `view`, bit for bit, without the work for colour."""
        return self._backend.depth(Viewpoint.pinhole(optical_to_map, intrinsics), self._all(movers))

    def depth_camera(
        self, mount: Mount, intrinsics: Intrinsics
    ) -> Callable[[Pose, Sequence[MoverState]], Depth]:
        """`depth`, `quantised`, as a function of a body's pose and the movers, for one thread.

        It is quicker at poses where the body has lately been.
        """
        depth_at = self._backend.depth_camera(mount, intrinsics)
        return lambda pose, movers: depth_at(pose, self._all(movers))

    def segment(
        self, optical_to_map: Matrix, intrinsics: Intrinsics, movers: Sequence[MoverState]
    ) -> Indices:
        """The instance at each pixel, as `World` numbers them."""
        return self._backend.segment(Viewpoint.pinhole(optical_to_map, intrinsics), self._all(movers))

    def top_down(
        self, movers: Sequence[MoverState], agent: Pose | None = None, size: Size = (1024, 512)
    ) -> Rgb:
        """The site without its roof, in the frame of `top_down.to_pixels`, and a red cone on the agent."""
        image, _ = self._backend.view(Viewpoint.plan(self._bounds, size), self._all(movers), sky=False)
        if agent is not None:
            draw_agent(image, self._bounds, agent)
        return image

    def close(self) -> None:
        self._is_closed = True
        self._backend.close()

    def _all(self, movers: Sequence[MoverState]) -> MoverStates:
        if self._is_closed:
            raise ValueError("This renderer is closed.")
        if len(movers) != self._mover_count:
            raise ValueError(f"This world has {self._mover_count} movers, not {len(movers)}.")
        return MoverStates.of(movers)
