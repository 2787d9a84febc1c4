import moderngl

from industrynav_ros.core.pose import Pose
from industrynav_ros.world.states import MoverState
from support.scenery import block, ground, scene


def test_closing_frees_every_opengl_object(render, monkeypatch):
    made = []

    def recording(method):
        def record(*arguments, **options):
            made.append(method(*arguments, **options))
            return made[-1]

        return record

    kinds = "buffer texture texture_array program vertex_array renderbuffer depth_renderbuffer framebuffer"
    for kind in kinds.split():
        monkeypatch.setattr(moderngl.Context, kind, recording(getattr(moderngl.Context, kind)))
    renderer = render(scene(ground(), movers=[block((1, 1, 1))]))
    for size in range(16, 25):
        renderer.top_down([MoverState(Pose(0, 0, 0), 0)], size=(size, size))
    renderer.close()
    renderer.close()
    assert len(made) > 30
    assert [item for item in made if not isinstance(item.mglo, moderngl.InvalidObject)] == []
