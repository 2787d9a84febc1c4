// Turns a tile's faces into colours, once for each pixel, as the programs in gl/shaders.py would.
#pragma once
#include "sky.hpp"
#include "sampling.hpp"
#include "visibility.hpp"

inline Ints packed(const Color &color) {
    auto byte = [](Floats value) { return truncated(clamped(value + 0.5f, all(0.f), all(255.f))); };
    return byte(color.red) | byte(color.green) << 8 | byte(color.blue) << 16;
}

// What varies across one face.
struct Paint {
    int32_t number = NO_FACE, layer_start, is_ground;
    Ramp one, u, v, color[3], east, north;
};

// A block's pixels, before any look-up.
struct Fragments {
    Floats u, v, footprint, east, north;
    Color color;
    Ints layer_start, is_ground;

    void take(const Paint &paint, Floats x, Floats y, Ints here) {
        const Floats w = 1 / paint.one.at(x, y);
        auto put = [&](Floats &field, const Ramp &ramp) { field = here ? ramp.at(x, y) * w : field; };
        put(u, paint.u), put(v, paint.v);
        put(color.red, paint.color[0]), put(color.green, paint.color[1]), put(color.blue, paint.color[2]);
        auto step = [&](float Ramp::*way) {
            Floats du = paint.u.*way - u * paint.one.*way, dv = paint.v.*way - v * paint.one.*way;
            return du * du + dv * dv;
        };
        footprint = here ? most(step(&Ramp::by_x), step(&Ramp::by_y)) * (w * w) : footprint;
        layer_start = here ? all(paint.layer_start) : layer_start;
        if (paint.is_ground) put(east, paint.east), put(north, paint.north);
        is_ground = here ? all(-paint.is_ground) : is_ground;
    }

    void apply_texture(const Scene &scene) { multiply(texture_at(scene, layer_start, u, v, footprint)); }

    void apply_ground_light(const Scene &scene) {
        if (!bits(is_ground)) return;
        const Color light = ground_light_at(scene, east, north);
        auto factor = [&](Floats byte) { return is_ground ? byte * float(BRIGHTEST / 255) : all(1.f); };
        multiply({factor(light.red), factor(light.green), factor(light.blue)});
    }

    void multiply(const Color &by) {
        color = {color.red * by.red, color.green * by.green, color.blue * by.blue};
    }
};

class Shading {
    static constexpr int KEPT = 256, BATCH = 16;
    const View &view;
    const Scene &scene;
    const Sky &sky;
    Tile &tile;
    Paint paints[KEPT];

  public:
    Shading(const View &view, const Sky &sky, Tile &tile)
        : view(view), scene(view.scene), sky(sky), tile(tile) {}

    __attribute__((noinline, flatten)) void solve() {
        for (int y = 0; y <= tile.pixels.bottom; y += BLOCK_HEIGHT)
            for (int x = 0; x <= tile.pixels.right; x += BATCH * BLOCK_WIDTH)
                shade({x, y, least(x + BATCH * BLOCK_WIDTH - 1, tile.pixels.right), y});
        for (const VisibleMover &visible : view.visible_movers)
            if (visible.casts_shadow()) cast_shadow(visible);
    }

  private:
    // Short loops over a batch let the processor work on the next block while one waits for memory.
    void shade(const Rectangle &batch) {
        Fragments all_fragments[BATCH];
        auto each = [&](auto work) {
            Fragments *fragments = all_fragments;
            tile.each_block(batch, [&](Tile::Block &block, Floats x, Floats y) {
                if (const unsigned drawn = bits(block.value != NO_FACE))
                    work(*fragments, block.value, drawn, x, y);
                fragments++;
            });
        };
        each([&](Fragments &fragments, auto... block) { fragments = interpolated(block...); });
        each([&](Fragments &fragments, auto...) { fragments.apply_texture(scene); });
        each([&](Fragments &fragments, auto...) { fragments.apply_ground_light(scene); });
        const Fragments *fragments = all_fragments;
        tile.each_block(batch,
                        [&](Tile::Block &block, Floats x, Floats y) { finish(block, *fragments++, x, y); });
    }

    Fragments interpolated(Ints numbers, unsigned left, Floats x, Floats y) {
        Fragments fragments = {};
        const Paint *face = &paint(numbers[__builtin_ctz(left)]);
        fragments.take(*face, x, y, all(-1));  // Most blocks show one face, and need no masks.
        while (left &= bits(numbers != face->number)) {
            face = &paint(numbers[__builtin_ctz(left)]);
            fragments.take(*face, x, y, numbers == face->number);
        }
        return fragments;
    }

    void finish(Tile::Block &block, const Fragments &fragments, Floats x, Floats y) const {
        const Ints is_empty = block.value == NO_FACE;
        if (bits(is_empty) != ALL_LANES) block.value = packed(sky.hazed(fragments.color, block.nearness));
        if (bits(is_empty)) block.value = is_empty ? packed(sky.background(x, y)) : block.value;
    }

    const Paint &paint(int32_t number) {
        Paint &paint = paints[uint32_t(number) * 2654435761u / (0x100000000 / KEPT)];
        if (paint.number != number)
            number < scene.face_count ? mix_standing(paint, number) : mix_moving(paint, number);
        paint.number = number;
        return paint;
    }

    __attribute__((noinline)) void mix_standing(Paint &paint, int32_t face) const {
        const Triangle triangle(view.standing(face));
        auto vertex = [&](int k) -> const Vertex & { return scene.vertices[scene.faces[face][k]]; };
        mix(paint, triangle, vertex,
            [&](int k, int channel) { return vertex(k).color[channel] * (BRIGHTEST / 255); });
        if (!(paint.is_ground = scene.is_ground[face])) return;
        const Grid &grid = scene.ground_grid;
        paint.east = ramp(
            triangle, [&](int k) { return (vertex(k).position[0] - grid.west) * (256 / grid.cell) - 128; });
        paint.north = ramp(
            triangle, [&](int k) { return (vertex(k).position[1] - grid.south) * (256 / grid.cell) - 128; });
    }

    __attribute__((noinline)) void mix_moving(Paint &paint, int32_t number) const {
        const VisibleMover &visible = view.owner(number);
        const int32_t face = number - view.numbering(visible);
        auto vertex = [&](int k) -> const MoverVertex & {
            return scene.mover_vertices[scene.mover_faces[face][k]];
        };
        float colors[3][3];
        for (int k = 0; k < 3; k++) visible.color(vertex(k), colors[k]);
        mix(paint, Triangle(view.moving(visible, face)), vertex,
            [&](int k, int channel) { return colors[k][channel]; });
        paint.is_ground = false;
    }

    template <class F> static Ramp ramp(const Triangle &triangle, F at) {
        return triangle.over_w(at(0), at(1), at(2));
    }

    template <class V, class C> static void mix(Paint &paint, const Triangle &triangle, V vertex, C color) {
        // Whole repeats are taken off, so that the rest keeps its precision and fits an integer.
        auto texels = [&](int axis) {
            const double repeats = std::floor(vertex(0).uv[axis]);
            return ramp(triangle,
                        [&](int k) { return (vertex(k).uv[axis] - repeats) * (256 * TEXTURE_SIZE); });
        };
        paint.one = triangle.over_w(1, 1, 1), paint.u = texels(0), paint.v = texels(1);
        for (int channel = 0; channel < 3; channel++)
            paint.color[channel] = ramp(triangle, [&](int k) { return color(k, channel); });
        paint.layer_start = int32_t(vertex(0).layer) * LAYER_TEXELS;
    }

    void cast_shadow(const VisibleMover &visible) {
        const Rectangle area = tile.open_part(view.lens.outline(visible.box, tile.pixels));
        if (area.empty()) return;
        const float *footprint = visible.mesh.footprint;
        auto corner = [&](double x, double y) {
            return view.lens.project(visible.placed({footprint[0] + x, footprint[1] + y, SHADOW_LIFT}));
        };
        const Triangle floor({corner(0, 0), corner(1, 0), corner(0, 1)});
        if (!floor.faces_the_eye()) return;
        const Ramp one = floor.over_w(1, 1, 1), ahead = floor.over_w(0, 1, 0), aside = floor.over_w(0, 0, 1),
                   nearness = floor.nearness();
        tile.each_block(area, [&](Tile::Block &block, Floats x, Floats y) {
            const Ints shows = (nearness.at(x, y) > block.nearness) & (nearness.at(x, y) <= float(1 / NEAR));
            if (!bits(shows)) return;
            auto beyond = [&](const Ramp &offset, float half) {
                Floats metres = offset.at(x, y) / one.at(x, y);
                return most((most(metres, -metres) - float(half - 0.7 * SHADOW_BLUR)) *
                                float(1 / (1.7 * SHADOW_BLUR)),
                            all(0.f));
            };
            const Floats along = beyond(ahead, footprint[2]), across = beyond(aside, footprint[3]);
            const Floats squared = least(along * along + across * across, all(1.f));
            const Floats outside = roots(squared);
            const Floats kept = 1 - float(SHADOW_DEPTH) * (1 - squared * (3 - 2 * outside));
            auto channel = [&](int shift) { return floated(block.value >> shift & 255) * kept; };
            block.value = shows ? packed({channel(0), channel(8), channel(16)}) : block.value;
        });
    }
};
