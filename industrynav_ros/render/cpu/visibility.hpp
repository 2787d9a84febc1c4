// Finds the nearest face at each pixel of a tile, from near to far, and skips whatever is hidden by then.
#pragma once
#include "boxes.hpp"
#include "faces.hpp"
#include "movers.hpp"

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
    const BoxLens box_lens;
    FaceQueue queue;

  public:
    Visibility(const View &view, Tile &tile)
        : view(view), scene(view.scene), tile(tile), box_lens(view.lens), queue(view.lens, tile) {}

    void draw_structure() {
        descend(1, away(scene.nodes[1].box), tile.pixels);
        queue.draw(0, StandingCorner{scene});
    }

    void draw_movers() {
        for (const VisibleMover &visible : view.visible_movers) draw(visible);
    }

  private:
    struct StandingCorner {
        const Scene &scene;
        Point operator()(int32_t face, int k) const { return position(scene.vertices[scene.faces[face][k]]); }
    };

    float away(const Box &box) const { return view.is_plan ? 0 : view.lens.squared_distance(box); }
    Rectangle open_part(const Box &box, const Rectangle &within) const {
        return tile.open_part(view.lens.outline(box, within));
    }

    void descend(int32_t index, float squared_distance, const Rectangle &within) {
        const Node &node = scene.nodes[index];
        if (!(squared_distance < node.reach * node.reach)) return;
        const Rectangle open = open_part(node.box, within);
        if (open.empty()) return;
        if (index >= scene.branch_count) return draw(scene.branches[index - scene.branch_count], open);
        if (2 * index < scene.branch_count)
            fetch_early(&scene.nodes[4 * index], 4);
        else
            fetch_early(&scene.branches[2 * index - scene.branch_count], 2);
        const float distances[2] = {away(scene.nodes[2 * index].box), away(scene.nodes[2 * index + 1].box)};
        const int nearer = distances[1] < distances[0];
        descend(2 * index + nearer, distances[nearer], open);
        descend(2 * index + !nearer, distances[!nearer], open);
    }

    __attribute__((noinline, flatten)) void draw(const Branch &branch, const Rectangle &within) {
        Outlines<BRANCH_LEAVES> outlines;
        unsigned shown = 0;
        for (int k = 0; k < BRANCH_LEAVES; k += BOX_LANES) {
            const BoxFloats away = view.is_plan ? BoxFloats{} : box_lens.squared_distances(branch.things, k);
            const BoxFloats near = loaded(branch.near + k), far = loaded(branch.far + k);
            BoxInts is_shown = (near * near <= away) & (away < far * far);
            if (view.is_plan) is_shown &= loaded<BoxInts>(branch.overhead + k) == 0;
            shown |= bits(is_shown & box_lens.outline(branch.nodes, BRANCH_LEAVES + k, within, outlines, k))
                     << k;
        }
        if (!(shown = unhidden(shown, outlines))) return;
        for (unsigned rest = shown; rest; rest &= rest - 1)
            fetch_early(&scene.leaves[branch.leaves[__builtin_ctz(rest)]]);
        int order[BRANCH_LEAVES];
        sort_leaves(branch, order);
        unsigned turns = 0;
        for (int turn = 0; turn < BRANCH_LEAVES; turn++) turns |= (shown >> order[turn] & 1) << turn;
        for (; turns; turns &= turns - 1) {
            const int k = order[__builtin_ctz(turns)];
            draw(scene.leaves[branch.leaves[k]], outlines[k].pixels);
        }
    }

    // Into the order in which `descend` would come to them. It decides between faces at equal depths.
    void sort_leaves(const Branch &branch, int (&order)[BRANCH_LEAVES]) const {
        float distances[2 * BRANCH_LEAVES] = {};
        if (!view.is_plan)
            for (int k = 0; k < 2 * BRANCH_LEAVES; k += BOX_LANES)
                store(distances + k, box_lens.squared_distances(branch.nodes, k));
        int nodes[2 * BRANCH_LEAVES] = {0, 1};
        for (int k = 1; k < BRANCH_LEAVES; k++) {
            const int first = 2 * nodes[k], nearer = distances[first + 1] < distances[first];
            nodes[2 * k] = first + nearer, nodes[2 * k + 1] = first + !nearer;
        }
        for (int k = 0; k < BRANCH_LEAVES; k++) order[k] = nodes[BRANCH_LEAVES + k] - BRANCH_LEAVES;
    }

    __attribute__((noinline, flatten)) void draw(const Leaf &leaf, const Rectangle &within) {
        constexpr float EDGE_ON = 0.02f;  // Metres behind its plane, for rounding.
        const Point &eye = view.lens.eye;
        Outlines<LEAF_PATCHES> outlines;
        for (int k = 0; k < LEAF_PATCHES; k++) fetch_early(&scene.faces[leaf.first_face[k]]);
        unsigned shown = 0;
        for (int k = 0; k < LEAF_PATCHES; k += BOX_LANES) {
            auto plane = [&](int axis) {
                return __builtin_convertvector(loaded(leaf.planes[axis] + k), BoxDoubles);
            };
            const BoxDoubles height = plane(0) * eye.x + plane(1) * eye.y + plane(2) * eye.z + plane(3);
            BoxInts is_shown = loaded<BoxInts>(leaf.face_count + k) > 0;
            if (!view.is_plan) is_shown &= ~(__builtin_convertvector(height, BoxFloats) < -EDGE_ON);
            shown |= bits(is_shown & box_lens.outline(leaf.boxes, k, within, outlines, k)) << k;
        }
        for (shown = unhidden(shown, outlines); shown; shown &= shown - 1) {
            const int k = __builtin_ctz(shown);
            const int32_t (*faces)[3] = &scene.faces[leaf.first_face[k]];
            fetch_early(&scene.vertices[faces[0][0]], 4);
            fetch_early(&scene.vertices[faces[leaf.face_count[k] - 1][2]]);
            queue.add({leaf.first_face[k], leaf.face_count[k]}, outlines[k].pixels, 0, StandingCorner{scene});
        }
    }

    // Those bits of `shown` whose outlines are not hidden by now.
    template <int N> unsigned unhidden(unsigned shown, Outlines<N> &outlines) const {
        for (unsigned rest = shown; rest; rest &= rest - 1) {
            const int k = __builtin_ctz(rest);
            const Outline outline = outlines[k];
            bool is_hidden;
            if (Tile::is_small(outline.pixels)) {
                is_hidden = tile.hides(outline);
            } else {
                const Rectangle open = tile.open_part(outline);
                outlines.top[k] = open.top, outlines.bottom[k] = open.bottom;
                is_hidden = open.empty();
            }
            shown ^= unsigned(is_hidden) << k;
        }
        return shown;
    }

    void draw(const VisibleMover &visible) {
        const Rectangle open = open_part(visible.tight_box(), tile.pixels);
        if (open.empty()) return;
        const int32_t numbering = view.numbering(visible);
        auto corner = [&](int32_t face, int k) {
            return visible.position(scene.mover_vertices[scene.mover_faces[face][k]]);
        };
        for (int32_t k = 0; k < visible.mesh.levels.count; k++) {
            const Level &level = scene.levels[visible.mesh.levels.first + k];
            if (holds(level.span, visible.squared_distance)) queue.add(level.faces, open, numbering, corner);
        }
        queue.draw(numbering, corner);
    }
};
