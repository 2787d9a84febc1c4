// Finds the nearest face at each pixel of a tile, from near to far, and skips whatever is hidden by then.
#pragma once
#include "movers.hpp"
#include "tile.hpp"

inline Point position(const Vertex &vertex) {
    return {vertex.position[0], vertex.position[1], vertex.position[2]};
}

// A frame rarely finds the tables in the processor's cache, so each is asked for a step ahead.
template <class T> inline void fetch_early(const T *first, int count = 1) {
    for (size_t byte = 0; byte < count * sizeof(T); byte += 64)
        __builtin_prefetch((const char *)first + byte);
}

// A tile's view. Faces are numbered with the static ones first, and then a range for each visible.
struct View {
    const Scene &scene;
    const std::vector<VisibleMover> &visible_movers;
    Lens lens;
    bool is_plan;

    Corners standing(int32_t face) const {
        auto corner = [&](int k) { return lens.project(position(scene.vertices[scene.faces[face][k]])); };
        return {corner(0), corner(1), corner(2)};
    }

    Corners moving(const VisibleMover &visible, int32_t face) const {
        auto corner = [&](int k) {
            return lens.project(visible.position(scene.mover_vertices[scene.mover_faces[face][k]]));
        };
        return {corner(0), corner(1), corner(2)};
    }

    const VisibleMover &owner(int32_t number) const {
        return visible_movers[(number - scene.face_count) / scene.most_mover_faces];
    }

    // Added to a face of the mover's mesh, it gives that face's number.
    int32_t numbering(const VisibleMover &visible) const {
        return scene.face_count + (&visible - visible_movers.data()) * scene.most_mover_faces -
               visible.mesh.first_face;
    }
};

class Visibility {
    const View &view;
    const Scene &scene;
    Tile &tile;

  public:
    Visibility(const View &view, Tile &tile) : view(view), scene(view.scene), tile(tile) {}

    void solve() {
        descend(1, away(scene.nodes[1].box), tile.pixels);
        for (const VisibleMover &visible : view.visible_movers) draw(visible);
    }

  private:
    float away(const Box &box) const { return view.is_plan ? 0 : view.lens.squared_distance(box); }
    Rectangle open_part(const Box &box, const Rectangle &within) const {
        return tile.open_part(view.lens.outline(box, within));
    }

    void descend(int32_t index, float squared_distance, const Rectangle &within) {
        const Node &node = scene.nodes[index];
        if (!(squared_distance < node.reach * node.reach)) return;
        const Leaf *leaf = index >= scene.leaf_count ? &scene.leaves[index - scene.leaf_count] : nullptr;
        if (leaf) fetch_early(&scene.patches[leaf->patches.first], leaf->patches.count);
        if (leaf && !is_shown(scene.groups[leaf->group])) return;
        const Rectangle open = open_part(node.box, within);
        if (open.empty()) return;
        if (leaf) return draw(*leaf, open);
        if (2 * index < scene.leaf_count)
            fetch_early(&scene.nodes[4 * index], 4);
        else
            fetch_early(&scene.leaves[2 * index - scene.leaf_count], 2);
        const float distances[2] = {away(scene.nodes[2 * index].box), away(scene.nodes[2 * index + 1].box)};
        const int nearer = distances[1] < distances[0];
        descend(2 * index + nearer, distances[nearer], open);
        descend(2 * index + !nearer, distances[!nearer], open);
    }

    bool is_shown(const Group &group) const {
        return holds(group.span, away(group.box)) && !(view.is_plan && group.overhead);
    }

    void draw(const Leaf &leaf, const Rectangle &within) {
        const Patch *patches = &scene.patches[leaf.patches.first];
        for (int32_t k = 0; k < leaf.patches.count; k++) fetch_early(&scene.faces[patches[k].faces.first]);
        for (int32_t k = 0; k < leaf.patches.count; k++) draw(patches[k], within);
    }

    void draw(const Patch &patch, const Rectangle &within) {
        constexpr float EDGE_ON = 0.02f;  // Metres behind its plane, for rounding.
        const Point &eye = view.lens.eye;
        const float *plane = patch.plane;
        if (!view.is_plan && plane[0] * eye.x + plane[1] * eye.y + plane[2] * eye.z + plane[3] < -EDGE_ON)
            return;
        fetch_early(&scene.vertices[scene.faces[patch.faces.first][0]]);
        const Rectangle open = open_part(patch.box, within);
        if (open.empty()) return;
        for (int32_t face = patch.faces.first; face < patch.faces.first + patch.faces.count; face++)
            fetch_early(&scene.vertices[scene.faces[face][2]]);
        for (int32_t face = patch.faces.first; face < patch.faces.first + patch.faces.count; face++)
            tile.draw(view.standing(face), face, open);
    }

    void draw(const VisibleMover &visible) {
        const Rectangle open = open_part(visible.box, tile.pixels);
        if (open.empty()) return;
        const int32_t numbering = view.numbering(visible);
        for (int32_t k = 0; k < visible.mesh.levels.count; k++) {
            const Level &level = scene.levels[visible.mesh.levels.first + k];
            if (!holds(level.span, visible.squared_distance)) continue;
            for (int32_t face = level.faces.first; face < level.faces.first + level.faces.count; face++)
                tile.draw(view.moving(visible, face), numbering + face, open);
        }
    }
};
