// What Python hands over. tables.py lays out the same records, field for field.
#pragma once
#include <cstdint>

struct Box {
    float centre[3], half[3];
};
struct Span {
    float near, far;
};
struct Run {
    int32_t first, count;
};

struct Vertex {
    float position[3], uv[2];
    uint8_t color[3], layer;
    int32_t instance;
};
// Records of several things hold each field for all of them in a row, so that it loads as a vector.
template <int N> struct Boxes {
    float centre[3][N], half[3][N];
};
constexpr int LEAF_PATCHES = 8, BRANCH_LEAVES = 16;
struct Leaf {
    Boxes<LEAF_PATCHES> boxes;
    float planes[4][LEAF_PATCHES];
    int32_t first_face[LEAF_PATCHES], face_count[LEAF_PATCHES];  // A filler has no faces.
};
// The lowest levels of the tree. Their nodes are numbered as the tree's are, so the leaves are the last half.
struct Branch {
    Boxes<2 * BRANCH_LEAVES> nodes;
    Boxes<BRANCH_LEAVES> things;  // A leaf is drawn while its thing is between `near` and `far`.
    float near[BRANCH_LEAVES], far[BRANCH_LEAVES];
    int32_t overhead[BRANCH_LEAVES], leaves[BRANCH_LEAVES];
};
struct Node {
    Box box;
    float reach;
};

struct Swing {
    float x, z, amplitude, period;
};
struct MoverVertex {
    float position[3], normal[3], uv[2], color[3], layer, glows;
    Swing swing;
};
struct Level {
    Span span;
    Run faces;
};
struct MoverMesh {
    Box box;
    float footprint[4];
    float reach, sway;
    Run levels;
    int32_t first_face, casts_shadow;
};
struct MoverState {
    double x, y, yaw, walked, z;
};

struct Grid {
    double west, south, cell;
    int32_t columns, rows;
};

struct Scene {
    const Vertex *vertices;
    const int32_t (*faces)[3];
    const uint8_t *is_ground;  // By face.
    const Leaf *leaves;
    const Branch *branches;
    const Node *nodes;  // Node n holds nodes 2n and 2n + 1. The root is 1, and the branches come last.
    const MoverVertex *mover_vertices;
    const int32_t (*mover_faces)[3];
    const Level *levels;
    const MoverMesh *mover_meshes;
    const int32_t *mesh_of;   // By mover.
    const int32_t *textures;  // As `Drawing.textures`. Each layer is followed by its mipmaps.
    const int32_t *ground_light;
    const uint8_t (*probes)[6][3];
    Grid ground_grid, probe_grid;
    int32_t face_count, branch_count, mover_count, most_mover_faces, first_mover_instance;
};

struct Frame {
    // From a point relative to the eye to column * w, row * w, w and nearness * w.
    // Nearness falls with distance and is linear across the image. For a camera it is 1 / depth.
    double projection[4][4];
    double rays[3][3];  // From column, row and 1 to a direction in the map.
    double eye[3];
    const MoverState *movers;
    uint8_t *rgb;  // An image that is not wanted is null. Colour comes with depth, and instances come alone.
    float *depth;
    int32_t *instances;
    // For depth alone, an image of the nearness of all but the movers. It is read if `has_structure`, and
    // otherwise written. It may be null.
    float *structure;
    int32_t width, height, tile_width, tile_height, is_plan, has_sky, antialias, has_structure, is_quantised;
    int32_t next_tile;  // Threads take tiles by counting this up.
};
