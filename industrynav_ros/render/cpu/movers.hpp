// A mover in sight: its vertices placed, swung and lit as MOVER_VERTEX in gl/shaders.py does.
#pragma once
#include <vector>

#include "lens.hpp"

inline bool holds(const Span &span, float squared_distance) {
    return span.near * span.near <= squared_distance && squared_distance < span.far * span.far;
}

class VisibleMover {
    struct Turn {
        double cos, sin;
    };
    MoverState state;
    Turn heading;
    const uint8_t (*light)[3];  // On surfaces that face +x, +y, +z, -x, -y and -z.
    // A limb's vertices follow each other, so the last angle is nearly always the one wanted.
    mutable Swing last_swing = {0, 0, 0, 1};
    mutable Turn last_turn = {1, 0};

  public:
    int32_t mover;
    const MoverMesh &mesh;
    Box box;
    float squared_distance;

    VisibleMover(const Scene &scene, int32_t mover, const MoverState &state, const Box &box,
             float squared_distance)
        : state(state), heading{std::cos(state.yaw), std::sin(state.yaw)}, mover(mover),
          mesh(scene.mover_meshes[scene.mesh_of[mover]]), box(box), squared_distance(squared_distance) {
        const Grid &grid = scene.probe_grid;
        int column = clamped((state.x - grid.west) / grid.cell, 0.0, grid.columns - 1.0);
        int row = clamped((state.y - grid.south) / grid.cell, 0.0, grid.rows - 1.0);
        light = scene.probes[row * grid.columns + column];
    }

    bool casts_shadow() const { return mesh.casts_shadow && state.z < SHADOW_LIFT; }

    Point placed(const Point &point) const {
        Point offset = turned(point);
        return {offset.x + state.x, offset.y + state.y, offset.z + state.z};
    }

    // It holds every vertex. `box` is much wider, since it serves for any heading and holds the shadow.
    Box tight_box() const {
        const Point centre = placed({mesh.footprint[0], mesh.footprint[1], 0});
        const float ahead = mesh.footprint[2] + mesh.sway, aside = mesh.footprint[3];
        const float cos = std::fabs(heading.cos), sin = std::fabs(heading.sin);
        return {{float(centre.x), float(centre.y), box.centre[2]},
                {cos * ahead + sin * aside, sin * ahead + cos * aside, box.half[2]}};
    }

    Point position(const MoverVertex &vertex) const {
        const float *at = vertex.position;
        if (!vertex.swing.amplitude) return placed({at[0], at[1], at[2]});
        Point arm =
            rocked({double(at[0]) - vertex.swing.x, at[1], double(at[2]) - vertex.swing.z}, vertex.swing);
        return placed({arm.x + vertex.swing.x, arm.y, arm.z + vertex.swing.z});
    }

    void color(const MoverVertex &vertex, float (&color)[3]) const {
        Point facing = turned(rocked({vertex.normal[0], vertex.normal[1], vertex.normal[2]}, vertex.swing));
        double foot =
            std::pow(1 - FOOT_SHADE * std::exp(-std::fabs(vertex.position[2]) / FOOT_HEIGHT), 1 / GAMMA);
        for (int channel = 0; channel < 3; channel++) {
            auto from = [&](int axis, double share) {
                return light[axis + 3 * (share < 0)][channel] * share * share;
            };
            double lit =
                (from(0, facing.x) + from(1, facing.y) + from(2, facing.z)) * foot * (BRIGHTEST / 255);
            color[channel] = vertex.color[channel] * (vertex.glows ? 1 : lit);
        }
    }

  private:
    Point turned(const Point &v) const {
        return {heading.cos * v.x - heading.sin * v.y, heading.sin * v.x + heading.cos * v.y, v.z};
    }

    Point rocked(const Point &v, const Swing &swing) const {
        if (swing.amplitude != last_swing.amplitude || swing.period != last_swing.period) {
            double angle = swing.amplitude * std::sin(2 * M_PI * state.walked / swing.period);
            last_swing = swing, last_turn = {std::cos(angle), std::sin(angle)};
        }
        return {last_turn.cos * v.x + last_turn.sin * v.z, v.y, last_turn.cos * v.z - last_turn.sin * v.x};
    }
};

inline std::vector<VisibleMover> visible_movers_in(const Scene &scene, const Frame &frame) {
    const Lens lens(frame, 0, 0);
    const Rectangle image = {0, 0, frame.width - 1, frame.height - 1};
    std::vector<VisibleMover> visible_movers;
    for (int32_t mover = 0; mover < scene.mover_count; mover++) {
        const MoverState &state = frame.movers[mover];
        if (!std::isfinite(state.x)) continue;  // It is absent.
        const MoverMesh &mesh = scene.mover_meshes[scene.mesh_of[mover]];
        Box box = mesh.box;
        box.centre[0] = state.x, box.centre[1] = state.y, box.centre[2] += state.z;
        const Box centre = {{box.centre[0], box.centre[1], box.centre[2]}, {}};
        const float away = frame.is_plan ? 0 : lens.squared_distance(centre);
        if (away < mesh.reach * mesh.reach && !lens.outline(box, image).pixels.empty())
            visible_movers.emplace_back(scene, mover, state, box, away);
    }
    return visible_movers;
}
