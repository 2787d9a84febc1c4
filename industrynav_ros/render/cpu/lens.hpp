// Where boxes and triangles fall on a part of the image, whose pixel centres are whole numbers from 0.
#pragma once
#include <cmath>

#include "lanes.hpp"
#include "tables.hpp"

struct Point {
    double x, y, z;
};
struct Projected {
    double x, y, w, nearness;
};

struct Rectangle {
    int left, top, right, bottom;  // Inclusive.
    bool empty() const { return left > right || top > bottom; }
};

// The pixel centres within these bounds that are also in `within`. A bound that is NaN gives `within`'s.
inline Rectangle centres_in(float left, float top, float right, float bottom, const Rectangle &within) {
    constexpr float SLACK = 0.02f;
    auto first = [](float at, int low, int high) {
        return (int)std::ceil(clamped<float>(at - SLACK, low, high + 1));
    };
    auto last = [](float at, int low, int high) {
        return (int)std::floor(most<float>(least<float>(at + SLACK, high), low - 1));
    };
    return {first(left, within.left, within.right), first(top, within.top, within.bottom),
            last(right, within.left, within.right), last(bottom, within.top, within.bottom)};
}

// The pixels that a thing may cover, and the greatest nearness that it may have there.
struct Outline {
    Rectangle pixels;
    float nearness;
};

class Lens {
    typedef float Four __attribute__((vector_size(16)));
    double rows[4][4];
    Four columns[4], magnitudes[3];

  public:
    Point eye;

    Lens(const Frame &frame, int left, int top) : eye{frame.eye[0], frame.eye[1], frame.eye[2]} {
        const double shift[4] = {double(left), double(top), 0, 0};
        for (int row = 0; row < 4; row++)
            for (int axis = 0; axis < 4; axis++) {
                columns[axis][row] = rows[row][axis] =
                    frame.projection[row][axis] - shift[row] * frame.projection[2][axis];
                if (axis < 3) magnitudes[axis][row] = std::fabs(rows[row][axis]);
            }
    }

    Projected project(const Point &point) const {
        double x = point.x - eye.x, y = point.y - eye.y, z = point.z - eye.z;
        auto along = [&](const double *row) { return row[0] * x + row[1] * y + (row[2] * z + row[3]); };
        return {along(rows[0]), along(rows[1]), along(rows[2]), along(rows[3])};
    }

    // Errs towards too much, so that culling changes no pixel.
    Outline outline(const Box &box, const Rectangle &within) const {
        constexpr float SLACK = 0.004f;  // Metres, for rounding.
        Four centre = columns[0] * float(box.centre[0] - eye.x) + columns[1] * float(box.centre[1] - eye.y) +
                      (columns[2] * float(box.centre[2] - eye.z) + columns[3]);
        Four half = magnitudes[0] * (box.half[0] + SLACK) + magnitudes[1] * (box.half[1] + SLACK) +
                    magnitudes[2] * (box.half[2] + SLACK);
        Four low = centre - half, high = centre + half;
        if (!(high[2] >= NEAR)) return {{0, 0, -1, -1}, 0};
        float near = 1 / most<float>(low[2], NEAR), far = 1 / high[2];
        Four from = least(low * near, low * far), to = most(high * near, high * far);
        return {centres_in(from[0], from[1], to[0], to[1], within), to[3] * 1.00001f};
    }

    float squared_distance(const Box &box) const {
        auto gap = [&](int axis, double from) {
            return most(std::fabs(float(box.centre[axis] - from)) - box.half[axis], 0.f);
        };
        float x = gap(0, eye.x), y = gap(1, eye.y), z = gap(2, eye.z);
        return x * x + y * y + z * z;
    }
};

// A quantity that is linear across the image.
struct Ramp {
    float by_x, by_y, start;
    Floats at(Floats x, Floats y) const { return by_x * x + (by_y * y + start); }
};

// Edges are planes through the eye (Olano and Greer, 1997), so nothing has to be clipped. Two triangles
// get exactly opposite numbers for an edge that they share, and so no pixel falls between them.
struct Triangle {
    Projected corners[3];
    double edges[3][3], volume;

    Triangle(const Projected &a, const Projected &b, const Projected &c) : corners{a, b, c} {
        join(edges[0], c, b), join(edges[1], a, c), join(edges[2], b, a);
        volume = edges[0][0] * a.x + edges[0][1] * a.y + edges[0][2] * a.w;
    }

    bool faces_the_eye() const { return volume > 0; }
    Ramp edge(int index) const {
        return {float(edges[index][0]), float(edges[index][1]), float(edges[index][2])};
    }
    Ramp nearness() const { return over_w(corners[0].nearness, corners[1].nearness, corners[2].nearness); }

    // For values at the corners. Dividing by `over_w(1, 1, 1)` gives the value at a pixel.
    Ramp over_w(double a, double b, double c) const {
        double scale = 1 / volume;
        auto term = [&](int k) {
            return float((edges[0][k] * a + edges[1][k] * b + edges[2][k] * c) * scale);
        };
        return {term(0), term(1), term(2)};
    }

    // Of the part that lies beyond the near plane.
    Outline outline(const Rectangle &within) const {
        float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY, nearest = 0;
        auto add = [&](float x, float y, float w, float nearness) {
            float scale = 1 / w;
            left = least(left, x * scale), right = most(right, x * scale);
            top = least(top, y * scale), bottom = most(bottom, y * scale);
            nearest = most(nearest, nearness * scale);
        };
        for (int index = 0; index < 3; index++) {
            const Projected &a = corners[index], &b = corners[(index + 1) % 3];
            if (a.w >= NEAR) add(a.x, a.y, a.w, a.nearness);
            if ((a.w >= NEAR) == (b.w >= NEAR)) continue;
            double share = (NEAR - a.w) / (b.w - a.w);
            add(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), NEAR, 2);
        }
        return {centres_in(left, top, right, bottom, within), nearest};
    }

  private:
    static void join(double *edge, const Projected &a, const Projected &b) {
        edge[0] = a.y * b.w - a.w * b.y, edge[1] = a.w * b.x - a.x * b.w, edge[2] = a.x * b.y - a.y * b.x;
    }
};
